#include "tuner/frontends/spec/toml_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "tuner/expression/spelling.hpp"

namespace gtune::spec {

std::string Field::origin() const {
  return fmt::format("{}:{}", file_->string(), node_->source().begin.line);
}

void Field::refuse(std::string_view reason) const { gtune::refuse(origin(), reason); }

const toml::table& Field::table() const {
  if (!is_table()) refuse(fmt::format("'{}' must be a table, such as {{ key = value }}", key_));
  return *node_->as_table();
}

std::vector<Field> Field::members() const {
  std::vector<Field> fields;
  for (const auto& [key, node] : table()) fields.emplace_back(node, std::string{key.str()}, *file_);
  std::ranges::sort(fields, [](const Field& a, const Field& b) {
    return a.node_->source().begin < b.node_->source().begin;
  });
  return fields;
}

std::optional<Field> Field::find(std::string_view key) const {
  const toml::node* node = table().get(key);
  return node == nullptr ? std::nullopt : std::optional{Field{*node, std::string{key}, *file_}};
}

Field Field::operator[](std::string_view key) const {
  std::optional<Field> field = find(key);
  if (!field) refuse(fmt::format("{} lacks '{}'", key_.empty() ? "the spec" : "'" + key_ + "'", key));
  return std::move(*field);
}

void Field::allow(const std::vector<std::string>& keys) const {
  for (const Field& field : members()) {
    if (std::ranges::count(keys, field.key_) == 0)
      field.refuse(fmt::format("'{:.60}' is no key here{}", field.key_, nearest_hint(field.key_, keys)));
  }
}

std::vector<Field> Field::items() const {
  if (!is_array()) return {*this};
  std::vector<Field> fields;
  for (const toml::node& node : *node_->as_array()) fields.emplace_back(node, key_, *file_);
  return fields;
}

std::string Field::text() const {
  if (!is_text()) refuse(fmt::format("'{}' must be text in quotes", key_));
  return node_->as_string()->get();
}

bool Field::flag() const {
  if (!node_->is_boolean()) refuse(fmt::format("'{}' must be true or false", key_));
  return node_->as_boolean()->get();
}

Datum Field::datum() const {
  if (node_->is_integer()) return node_->as_integer()->get();
  if (node_->is_boolean()) return Datum::truth(flag());
  if (node_->is_floating_point() && std::isfinite(node_->as_floating_point()->get()))
    return node_->as_floating_point()->get();
  if (!is_text() || std::ssize(text()) > expression::kMaxListLength)
    refuse(fmt::format("'{}' must be a finite number or a short text", key_));
  return text();
}

double Field::fraction() const {
  if (is_text() || datum().number() < 0) refuse(fmt::format("'{}' must be a number from 0 up", key_));
  return datum().number();
}

Expression Field::expression(const expression::Names& names) const {
  return {is_text() ? text() : to_text(datum()), names, origin()};
}

std::filesystem::path Field::path() const { return file_->parent_path() / text(); }

std::size_t Field::index_among(const std::vector<std::string>& words) const {
  const auto found = std::ranges::find(words, text());
  if (found == words.end())
    refuse(fmt::format("'{}' cannot be '{:.60}'; choose from: {}", key_, text(), fmt::join(words, ", ")));
  return static_cast<std::size_t>(found - words.begin());
}

toml::table parse_toml(const std::string& text, const std::filesystem::path& file) try {
  // toml++ recurses for each part of a dotted key, with no limit of its own.
  constexpr int kMostDotsInALine = 2000;
  int dots = 0;
  for (const char letter : text) {
    dots = letter == '\n' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > kMostDotsInALine)
      refuse(file.string(), fmt::format("a line may hold {} dots", kMostDotsInALine));
  }
  if (text.find('\0') != std::string::npos) refuse(file.string(), "it is not UTF-8 text; save it as that");
  return toml::parse(text);
} catch (const toml::parse_error& error) {
  refuse(fmt::format("{}:{}", file.string(), error.source().begin.line), error.description());
}

}  // namespace gtune::spec
