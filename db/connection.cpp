#include "db/connection.hpp"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <utility>

namespace gtune {
namespace {

constexpr int kBusyTimeoutMs = 60'000;

std::string message_for(const std::filesystem::path& file, std::string_view cause) {
  return fmt::format("cannot use the database '{}': {}", file.string(), cause);
}

[[noreturn]] void throw_plainly(const std::filesystem::path& file, const SQLite::Exception& error) {
  if (error.getExtendedErrorCode() == SQLITE_READONLY_ROLLBACK) {
    refuse_database(file, "an interrupted write must be undone first; open it once with permission to write");
  }
  switch (error.getErrorCode()) {
    case SQLITE_NOTADB:
      throw NotSqliteError{message_for(file, "it is not an SQLite file")};
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:  // The statements are fixed, so a table or column has gone missing.
      refuse_database(file, fmt::format("it is damaged ({})", error.what()));
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
    case SQLITE_READONLY:
      refuse_database(file, fmt::format("{}; check its permissions and its folder's", error.what()));
    case SQLITE_BUSY:
      throw std::runtime_error{
          message_for(file, fmt::format("another program kept it locked for {} s", kBusyTimeoutMs / 1000))};
    default:
      throw std::runtime_error{message_for(file, error.what())};
  }
}

/// Picks the write-ahead log where it is safe, else a rollback journal.
void choose_journal(SQLite::Database& database) {
  database.exec("PRAGMA synchronous = NORMAL");
  struct statfs filesystem {};
  const bool safe = statfs(database.getFilename().c_str(), &filesystem) == 0 &&
                    wal_is_safe(sqlite3_libversion_number(), filesystem.f_type);
  if (safe) {
    try {
      if (database.execAndGet("PRAGMA journal_mode = WAL").getString() == "wal") return;
    } catch (const SQLite::Exception& error) {
      // Switching the journal mode does not wait for another writer. If the other writer makes the switch,
      // SQLite applies it here too.
      if (error.getErrorCode() == SQLITE_BUSY) return;
      throw;
    }
  }
  database.exec("PRAGMA journal_mode = TRUNCATE");
}

}  // namespace

bool wal_is_safe(int sqlite_version, std::int64_t filesystem_type) {
  // Earlier releases can corrupt a file when the log is reset while several connections use it.
  const auto between = [&](int first, int end) { return first <= sqlite_version && sqlite_version < end; };
  const bool fixed =
      sqlite_version >= 3'051'003 || between(3'050'007, 3'051'000) || between(3'044'006, 3'045'000);
  // The log's index is shared memory, so all users must be on one host. An unlisted filesystem may be remote.
  constexpr std::array<std::int64_t, 6> kLocal{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                               F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
  return fixed && std::ranges::count(kLocal, filesystem_type) > 0;
}

void refuse_database(const std::filesystem::path& file, std::string_view cause) {
  throw InputError{message_for(file, cause)};
}

std::string placeholders_for(std::string_view columns) {
  std::string placeholders = "?";
  for (const char character : columns) placeholders += character == ',' ? ", ?" : "";
  return placeholders;
}

Connection::Connection(std::filesystem::path file, Open open) : file_{std::move(file)} {
  // Readers also ask for write access, so that they can roll back the unfinished commit of a killed writer.
  // SQLite falls back to read-only if the file is not writable.
  const int flags =
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (open == Open::kOrCreate ? SQLITE_OPEN_CREATE : 0);
  // An absolute path keeps SQLite from interpreting names like "file:x" as URIs.
  const std::string name = open == Open::kInMemory ? ":memory:" : std::filesystem::absolute(file_).string();
  with_plain_errors([&] { database_.emplace(name, flags, kBusyTimeoutMs); });
}

Connection::~Connection() {
  if (!journal_changed_) return;
  // Leaves the closed database as one file, which can be copied or read from a read-only folder. This fails
  // harmlessly while another connection is using the journal.
  sqlite3_busy_timeout(database_->getHandle(), 0);
  database_->tryExec("PRAGMA journal_mode = DELETE");
}

void Connection::configure(const std::string& pragmas) {
  with_plain_errors([&] { execute_script(pragmas); });
}

void Connection::use_fast_journal() {
  journal_changed_ = true;
  with_plain_errors([&] { choose_journal(*database_); });
}

void Connection::attach_stand_in() {
  configure("ATTACH ':memory:' AS stand_in");
  has_stand_in_ = true;
}

/// A prepared statement stays bound to a table of the stand-in, although the file may have gained a table of
/// that name since.
void Connection::follow_schema_changes() {
  const std::optional<int> changes = find<int>("PRAGMA main.schema_version");
  if (std::exchange(schema_changes_, changes) == changes) return;
  statements_.clear();
  execute("SELECT count(*) FROM sqlite_schema");
}

SQLite::Statement& Connection::prepared(std::string_view sql, bool needs_values) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second;
  std::string text{sql};
  if (needs_values) text += " VALUES (" + placeholders_for(sql) + ")";
  return statements_.try_emplace(std::string{sql}, *database_, text).first->second;
}

void Connection::transact(Access access, const std::function<void()>& body) {
  with_plain_errors([&] {
    execute(access == Access::kRead ? "BEGIN" : "BEGIN IMMEDIATE");
    try {
      if (has_stand_in_) follow_schema_changes();
      body();
      execute("COMMIT");
    } catch (...) {
      database_->tryExec("ROLLBACK");
      throw;
    }
  });
}

void Connection::with_plain_errors(const std::function<void()>& body) const {
  try {
    body();
  } catch (const SQLite::Exception& error) {
    throw_plainly(file_, error);
  } catch (const DamagedRow& error) {
    refuse(fmt::format("it is damaged ({})", error.what()));
  }
}

}  // namespace gtune
