// Traces the value of an expression back to the integer literals that it is computed from.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "tuner/frontends/source/translation_unit.hpp"

namespace gtune::source {

struct Literal {
  Range place;
  std::int64_t value = 0;
  /// Of the macro, or of the variable that never changes, whose whole value it is. Otherwise it is empty.
  std::string name;
  bool is_macro = false;

  auto operator<=>(const Literal&) const = default;
};

struct Origins {
  std::set<Literal> literals;
  std::set<std::string> built_ins;  ///< Such as "blockDim", and with it "blockDim.x".
  bool depends_on_input = false;
  bool has_choices = false;  ///< A condition, a minimum or a maximum chooses among values.

  void add(const Origins& more);
};

/// Follows variables to all that is assigned to them, and parameters to the calls in the same source.
class OriginFinder {
 public:
  explicit OriginFinder(const TranslationUnit& unit);

  [[nodiscard]] Origins of(const Cursor& expression) const;
  /// Whether a variable or a parameter, or a member of it, may be written after its initialisation.
  [[nodiscard]] bool is_modified(const Cursor& variable) const { return modified_.contains(variable); }

 private:
  using Cursors = std::unordered_set<Cursor, Cursor::Hash>;

  void note_use(std::span<const Cursor> path);
  void note_call(const Cursor& call);
  void collect(const Cursor& node, Origins& origins, Cursors& seen) const;
  void follow(const Cursor& variable, Origins& origins, Cursors& seen) const;
  [[nodiscard]] std::optional<Literal> literal_at(const Cursor& node) const;

  const TranslationUnit& unit_;
  Cursors modified_;
  Cursors chosen_;                               ///< Those that are assigned under a condition.
  std::map<Range, std::vector<Cursor>> values_;  ///< By the place of each variable's name.
};

}  // namespace gtune::source
