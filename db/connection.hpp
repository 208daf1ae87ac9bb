#pragma once

#include <SQLiteCpp/Database.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/errors.hpp"
#include "db/query.hpp"

namespace gtune {

/// The file holds something other than an SQLite database, perhaps exported winners.
class NotSqliteError : public InputError {
 public:
  using InputError::InputError;
};

/// Throws the InputError for a database that cannot be used.
[[noreturn]] void refuse_database(const std::filesystem::path& file, std::string_view cause);

/// Whether SQLite's write-ahead log can be trusted, given sqlite3_libversion_number() and statfs's f_type.
bool wal_is_safe(int sqlite_version, std::int64_t filesystem_type);

/// "?, ?" for "a, b".
std::string placeholders_for(std::string_view columns);

/// An open SQLite file with its prepared statements. SQL runs inside `read`, `write` or `configure`, which
/// turn SQLite's errors into messages that name the file. They throw InputError if the file is at fault.
class Connection {
 public:
  enum class Open : std::uint8_t { kExisting, kOrCreate, kInMemory };

  Connection(std::filesystem::path file, Open open);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// Runs `body` on one snapshot, and returns its result.
  auto read(const auto& body) { return result_of(Access::kRead, body); }
  /// Takes the write lock first, because upgrading a read transaction to a write transaction fails without
  /// waiting.
  auto write(const auto& body) { return result_of(Access::kWrite, body); }
  /// Runs statements that must be outside a transaction.
  void configure(const std::string& pragmas);
  /// Switches to the cheapest journal that is safe for this file, until the connection closes.
  void use_fast_journal();

  /// Attaches an in-memory database named `stand_in`. Queries use its tables while the file lacks them.
  void attach_stand_in();

  /// Prepares `sql` on its first use only.
  template <class... Parameters>
  Query query(std::string_view sql, const Parameters&... parameters) {
    return Query{prepared(sql), parameters...};
  }

  template <class... Parameters>
  void execute(std::string_view sql, const Parameters&... parameters) {
    query(sql, parameters...).next_row();
  }

  /// The first column of the first row, if there is one.
  template <class Field, class... Parameters>
  std::optional<Field> find(std::string_view sql, const Parameters&... parameters) {
    Query rows = query(sql, parameters...);
    return rows.next_row() ? rows.take<std::optional<Field>>() : std::nullopt;
  }

  /// `sql` is as "INSERT INTO table (a, b)", to which a value is added for each column. Returns the row's id.
  template <class Id = std::int64_t, class... Parameters>
  Id insert(std::string_view sql, const Parameters&... parameters) {
    Query{prepared(sql, true), parameters...}.next_row();
    return Id{database_->getLastInsertRowid()};
  }

  void execute_script(const std::string& statements) { database_->exec(statements); }

  [[noreturn]] void refuse(std::string_view cause) const { refuse_database(file_, cause); }

 private:
  enum class Access : std::uint8_t { kRead, kWrite };

  template <class Body>
  std::invoke_result_t<Body> result_of(Access access, const Body& body) {
    if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
      transact(access, body);
    } else {
      std::invoke_result_t<Body> result{};
      transact(access, [&] { result = body(); });
      return result;
    }
  }

  void follow_schema_changes();
  SQLite::Statement& prepared(std::string_view sql, bool needs_values = false);
  void transact(Access access, const std::function<void()>& body);
  void with_plain_errors(const std::function<void()>& body) const;

  std::filesystem::path file_;
  std::optional<SQLite::Database> database_;
  std::map<std::string, SQLite::Statement, std::less<>> statements_;
  bool journal_changed_ = false;
  bool has_stand_in_ = false;
  std::optional<int> schema_changes_;  ///< SQLite's count of them, as of the last read.
};

}  // namespace gtune
