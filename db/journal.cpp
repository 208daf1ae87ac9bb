#include "db/journal.hpp"

#include <SQLiteCpp/Database.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

namespace gtune {

bool wal_is_safe(int sqlite_version, std::int64_t filesystem_type) {
  // Earlier releases can corrupt a file when the log is reset while several connections use it.
  const auto between = [&](int first, int end) { return first <= sqlite_version && sqlite_version < end; };
  const bool fixed =
      sqlite_version >= 3'051'003 || between(3'050'007, 3'051'000) || between(3'044'006, 3'045'000);
  // The log's index is shared memory, so all users must be on one host. An unlisted filesystem may be remote.
  constexpr std::array<std::int64_t, 6> kLocal{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                               F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
  return fixed && std::find(kLocal.begin(), kLocal.end(), filesystem_type) != kLocal.end();
}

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

}  // namespace gtune
