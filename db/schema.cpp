#include "db/schema.hpp"

#include <fmt/core.h>

#include <set>

#include "db/connection.hpp"

namespace gtune {
namespace {

constexpr int kApplicationId = 0x6774756e;  // "gtun"

/// The check reads every page, and a repeated sweep has 0.3 s in all.
constexpr std::uintmax_t kLargestCheckedBytes = 8U << 20U;

int present_version() { return static_cast<int>(migrations().size()); }

int read_version(Connection& connection) {
  const auto application = connection.find<int>("PRAGMA application_id");
  const int version = connection.find<int>("PRAGMA user_version").value_or(0);
  if (application == 0 && version == 0 && connection.find<int>("SELECT count(*) FROM sqlite_schema") == 0) {
    // SQLite treats a file of one byte as empty.
    std::error_code ignored;
    if (std::filesystem::file_size(connection.file(), ignored) == 1)
      connection.refuse("it is not an SQLite file");
    return 0;
  }
  if (application != kApplicationId) connection.refuse("it belongs to another program");
  if (version < 1) connection.refuse("it is damaged (it has no schema version)");
  if (version > present_version()) {
    connection.refuse(
        fmt::format("it is from a newer gtune (schema {}, and this gtune knows {}); update gtune", version,
                    present_version()));
  }
  return version;
}

/// A temporary view hides the table with the same name.
void add_missing_columns(Connection& connection, Connection& newer, const std::string& table) {
  std::string missing;
  Query columns =
      newer.query("SELECT name, dflt_value FROM pragma_table_info(?) WHERE dflt_value NOT NULL", table);
  while (columns.next_row()) {
    const auto name = columns.take<std::string>();
    connection.read([&] {
      if (!connection.find<int>("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", table, name))
        missing += fmt::format(", {} AS {}", columns.take<std::string>(), name);
    });
  }
  if (!missing.empty())
    connection.configure(fmt::format("CREATE TEMP VIEW {0} AS SELECT *{1} FROM main.{0}", table, missing));
}

}  // namespace

int schema_version(Connection& connection) {
  return connection.read([&] { return read_version(connection); });
}

void check_integrity(Connection& connection) {
  if (std::filesystem::file_size(connection.file()) > kLargestCheckedBytes) return;
  connection.read([&] {
    const std::string report = connection.find<std::string>("PRAGMA quick_check(1)").value_or("");
    if (report != "ok") throw DamagedRow{report.substr(report.rfind('\n') + 1)};
  });
}

void migrate(Connection& connection) {
  if (schema_version(connection) == present_version()) return;
  connection.write([&] {
    // Another process may have migrated while this one waited for the lock.
    for (const char* script : migrations().subspan(read_version(connection)))
      connection.execute_script(script);
    connection.execute_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                          kApplicationId, present_version()));
  });
}

void stand_in_for_newer_tables(Connection& connection) {
  if (schema_version(connection) == present_version()) return;
  Connection newer{connection.file(), Connection::Open::kInMemory};
  newer.write([&] {
    for (const char* script : migrations()) newer.execute_script(script);
  });
  std::set<std::string> present;
  connection.read([&] {
    for (Query tables = connection.query("SELECT name FROM sqlite_schema"); tables.next_row();)
      present.insert(tables.take<std::string>());
  });
  connection.attach_stand_in();
  newer.read([&] {
    Query tables = newer.query(
        "SELECT name, replace(sql, 'CREATE TABLE ', 'CREATE TABLE stand_in.') FROM sqlite_schema WHERE type "
        "= 'table'");
    while (tables.next_row()) {
      const auto table = tables.take<std::string>();
      if (present.contains(table)) {
        add_missing_columns(connection, newer, table);
      } else {
        connection.configure(tables.take<std::string>());
      }
    }
  });
}

}  // namespace gtune
