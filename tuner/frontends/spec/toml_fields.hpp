// What the readers of a TOML spec share.
#pragma once

#include <toml++/toml.h>

#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// A TOML value that knows its line, for errors that name it. Every method throws InputError for a value of
/// another kind.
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

  /// The members of a table, in file order.
  [[nodiscard]] std::vector<Field> members() const;
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  [[nodiscard]] Field operator[](std::string_view key) const;
  /// Rejects any key that is not in `keys`.
  void allow(const std::vector<std::string>& keys) const;

  /// The items of an array. Any other value is treated as an array of one item.
  [[nodiscard]] std::vector<Field> items() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  /// A number, a Boolean or a string.
  [[nodiscard]] Datum datum() const;
  [[nodiscard]] double fraction() const;
  /// From text or a number.
  [[nodiscard]] Expression expression(const expression::Names& names) const;
  /// Resolved relative to the spec's folder.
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

/// The keys that read_program reads.
std::vector<std::string> program_keys();

/// The spec's variables and buffers must have been read. A reference inherits the keys that it omits from the
/// spec's main program.
Program read_program(const Field& table, const Spec& spec);

/// `name` is the name of a type, or T, or a setting whose values are types.
Type type_called(const std::string& name, const Field& place, const Spec& spec);

}  // namespace gtune::spec
