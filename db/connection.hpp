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

  /// Runs `body` on one snapshot.
  void read(const std::function<void()>& body);
  /// Takes the write lock first, because upgrading a read transaction to a write transaction fails without
  /// waiting.
  void write(const std::function<void()>& body);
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

  template <class Id, class... Parameters>
  Id insert(std::string_view sql, const Parameters&... parameters) {
    execute(sql, parameters...);
    return Id{database_->getLastInsertRowid()};
  }

  void execute_script(const std::string& statements) { database_->exec(statements); }

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  void follow_schema_changes();
  SQLite::Statement& prepared(std::string_view sql);
  void transact(std::string_view begin, const std::function<void()>& body);
  void with_plain_errors(const std::function<void()>& body) const;

  std::filesystem::path file_;
  std::optional<SQLite::Database> database_;
  std::map<std::string, SQLite::Statement, std::less<>> statements_;
  bool journal_changed_ = false;
  bool has_stand_in_ = false;
  std::optional<int> schema_changes_;  ///< SQLite's count of them, as of the last read.
};

/// Throws the InputError for a database that cannot be used.
[[noreturn]] void refuse_database(const std::filesystem::path& file, std::string_view cause);

}  // namespace gtune
