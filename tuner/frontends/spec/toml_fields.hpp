// A TOML value that knows its line, for errors that name it.
#pragma once

#include <toml++/toml.h>

#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// Every method throws InputError for a value of another kind.
class Field {
 public:
  Field(const toml::node& node, std::string key, const std::filesystem::path& file)
      : node_{&node}, key_{std::move(key)}, file_{&file} {}

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] std::string origin() const;
  [[noreturn]] void refuse(std::string_view reason) const;

  [[nodiscard]] bool is_table() const { return node_->is_table(); }
  [[nodiscard]] bool is_array() const { return node_->is_array(); }
  [[nodiscard]] bool is_text() const { return node_->is_string(); }

  /// Of a table, in the order of the file.
  [[nodiscard]] std::vector<Field> members() const;
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  [[nodiscard]] Field operator[](std::string_view key) const;
  /// Refuses any other key.
  void allow(const std::vector<std::string>& keys) const;

  /// Of an array; any other value stands for an array of itself.
  [[nodiscard]] std::vector<Field> items() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  /// A number, true or false, or a word.
  [[nodiscard]] Datum datum() const;
  [[nodiscard]] double fraction() const;
  /// From text or a number.
  [[nodiscard]] Expression expression(const expression::Names& names) const;
  /// From the spec's folder.
  [[nodiscard]] std::filesystem::path path() const;

  template <NamedEnum Enum>
  [[nodiscard]] Enum choice() const {
    const auto all = names_of(Enum{});
    return static_cast<Enum>(index_among({all.begin(), all.end()}));
  }

 private:
  [[nodiscard]] std::size_t index_among(const std::vector<std::string>& words) const;
  [[nodiscard]] const toml::table& table() const;

  const toml::node* node_;
  std::string key_;
  const std::filesystem::path* file_;
};

toml::table parse_toml(const std::string& text, const std::filesystem::path& file);

}  // namespace gtune::spec
