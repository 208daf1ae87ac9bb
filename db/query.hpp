#pragma once

#include <SQLiteCpp/Column.h>
#include <SQLiteCpp/Statement.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>

#include "common/enum_names.hpp"

namespace gtune {

/// A stored value that gtune would not have written.
class DamagedRow : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A view of bytes. As a parameter, the bytes must outlive the query. As a column, they are valid until the
/// next row.
using Blob = std::span<const std::byte>;

/// One use of a prepared statement. It converts the records' types to SQL and back: an enum is stored as its
/// name, an id as its number, and an absent value as NULL. NaN is stored as the text 'NaN', because SQLite
/// would turn it into NULL. The result of std::tie stands for several columns.
class Query {
 public:
  template <class... Parameters>
  explicit Query(SQLite::Statement& statement, const Parameters&... parameters) : statement_{statement} {
    (bind(parameters), ...);
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() { statement_.tryReset(); }

  bool next_row() {
    next_column_ = 0;
    return statement_.executeStep();
  }

  /// Reads the row's next columns, from left to right.
  template <class... Fields>
  void read(Fields&... fields) {
    (convert(statement_.getColumn(next_column_++), fields), ...);
  }

  template <class... Fields>
  void read(const std::tuple<Fields&...>& fields) {
    std::apply([this](Fields&... each) { read(each...); }, fields);
  }

  template <class Field>
  Field take() {
    Field field{};
    read(field);
    return field;
  }

 private:
  void bind(const std::string& text) { statement_.bind(++parameters_, text); }

  void bind(Blob blob) { statement_.bindNoCopy(++parameters_, blob.data(), static_cast<int>(blob.size())); }

  void bind(double number) {
    if (std::isnan(number)) return bind(std::string{"NaN"});
    statement_.bind(++parameters_, number);
  }

  template <class Field>
  void bind(const std::optional<Field>& field) {
    if (field) return bind(*field);
    statement_.bind(++parameters_);
  }

  template <class... Fields>
  void bind(const std::tuple<Fields&...>& fields) {
    std::apply([this](Fields&... each) { (bind(each), ...); }, fields);
  }
  template <class Field>
  void bind(Field field) {
    if constexpr (NamedEnum<Field>) {
      bind(std::string{name(field)});
    } else {
      statement_.bind(++parameters_, static_cast<std::int64_t>(field));
    }
  }

  static void convert(const SQLite::Column& column, std::string& text) { text = column.getString(); }

  static void convert(const SQLite::Column& column, Blob& blob) {
    blob = {static_cast<const std::byte*>(column.getBlob()), static_cast<std::size_t>(column.getBytes())};
  }

  static void convert(const SQLite::Column& column, double& number) {
    number = column.isText() ? std::numeric_limits<double>::quiet_NaN() : column.getDouble();
  }

  template <class Field>
  static void convert(const SQLite::Column& column, std::optional<Field>& field) {
    field.reset();
    if (!column.isNull()) convert(column, field.emplace());
  }

  template <class Field>
  static void convert(const SQLite::Column& column, Field& field) {
    if constexpr (NamedEnum<Field>) {
      const auto named = from_name<Field>(column.getString());
      if (!named)
        throw DamagedRow{"unknown " + std::string{column.getName()} + " '" + column.getString() + "'"};
      field = *named;
    } else {
      field = static_cast<Field>(column.getInt64());
    }
  }

  SQLite::Statement& statement_;
  int parameters_ = 0;
  int next_column_ = 0;
};

}  // namespace gtune
