#pragma once

#include <cstdint>

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}

namespace gtune {

/// Whether SQLite's write-ahead log can be trusted, given sqlite3_libversion_number() and statfs's f_type.
bool wal_is_safe(int sqlite_version, std::int64_t filesystem_type);

/// Picks the write-ahead log where it is safe, else a rollback journal.
void choose_journal(SQLite::Database& database);

}  // namespace gtune
