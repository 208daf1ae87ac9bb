// Declares each tuning parameter of a built-in family once. The parameter's entry in the space, its help
// text, the conversions to and from a Config, and its place in an exported header all follow from that
// declaration.
#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "kernels/space.hpp"

namespace gtune {

/// The value of Parameter::compiled_in for a template argument of a kernel.
constexpr bool kCompiledIn = true;

/// How a parameter differs from its declaration in one variant.
struct InVariant {
  std::optional<std::string> summary;
  std::optional<std::int64_t> max;
  bool compiled_in = false;
};

/// Connects the members of a struct to named parameters. A GPU's `Tuning` begins with a `variant`, and a
/// CPU's begins with its `threads`. That first member has no row.
template <class Tuning>
class ParameterTable {
 public:
  /// Refers to an integer, bool or enum member of Tuning.
  struct Member {
    template <class Type>
    Member(Type Tuning::*member)  // NOLINT(google-explicit-constructor): rows begin with `&Tuning::name`
        : get{[member](const Tuning& tuning) { return static_cast<std::int64_t>(tuning.*member); }},
          set{[member](Tuning& tuning, std::int64_t value) { tuning.*member = static_cast<Type>(value); }},
          bytes{sizeof(Type)} {
      const Tuning any{};
      offset = reinterpret_cast<std::uintptr_t>(&(any.*member)) - reinterpret_cast<std::uintptr_t>(&any);
    }

    std::function<std::int64_t(const Tuning&)> get;
    std::function<void(Tuning&, std::int64_t)> set;
    std::size_t bytes;
    std::size_t offset = 0;
  };

  struct Row {
    Member member;
    Parameter parameter;
    std::string enum_name;  ///< The member's C++ type, if it is an enum.
  };

  /// The rows follow the order of the members. `set_defaults` sets the defaults that depend on the variant.
  ParameterTable(std::string family, std::vector<Row> rows, void (*set_defaults)(Tuning&) = nullptr)
      : family_{std::move(family)}, rows_{std::move(rows)}, set_defaults_{set_defaults} {
    std::size_t end = 1;
    for (const auto& [member, parameter, enum_name] : rows_) {
      // An exported row is initialised by position, so a skipped member would shift all later values.
      if (kHasVariants && member.offset != (end + member.bytes - 1) / member.bytes * member.bytes)
        throw std::logic_error{family_ + "'s parameter " + parameter.name + " is not the next member"};
      end = member.offset + member.bytes;
    }
  }

  /// The parameter as it was declared.
  [[nodiscard]] Parameter get(const Member& member) const {
    const auto row = std::ranges::find(rows_, member.offset, [](const Row& r) { return r.member.offset; });
    if (row == rows_.end()) throw std::logic_error{"a member is missing from " + family_ + "'s parameters"};
    return row->parameter;
  }

  /// The parameter with the values that one variant tries on one workload.
  [[nodiscard]] Parameter get(const Member& member, Integers values, const InVariant& changes = {}) const {
    Parameter parameter = get(member);
    parameter.values = std::move(values);
    parameter.summary = changes.summary.value_or(parameter.summary);
    parameter.max = changes.max.value_or(parameter.max);
    parameter.compiled_in |= changes.compiled_in;
    return parameter;
  }

  /// A constraint that every configuration must meet. `test` takes a Tuning. The table must outlive it.
  template <class Test>
  [[nodiscard]] Constraint require(std::string name, const Test& test) const {
    return {std::move(name), [this, test](const Config& config) { return test(tuning_of(config)); }};
  }

  /// A constraint that only shortens a sweep. It is waived when the user sets one of these parameters.
  template <class Test>
  [[nodiscard]] Constraint prefer(std::string name, const std::vector<Member>& waived_by,
                                  const Test& test) const {
    Constraint constraint = require(std::move(name), test);
    for (const Member& member : waived_by) constraint.waived_by.push_back(get(member).name);
    return constraint;
  }

  /// A parameter that the configuration lacks keeps its default. Throws InputError for an unknown variant.
  [[nodiscard]] Tuning tuning_of(const Config& config) const {
    Tuning tuning{};
    if constexpr (kHasVariants) {
      tuning.variant = variant_in<decltype(tuning.variant)>(config, family_);
    } else {
      tuning.threads = static_cast<int>(integer_or(config, "threads", tuning.threads));
    }
    if (set_defaults_ != nullptr) set_defaults_(tuning);
    for (const Row& row : rows_)
      row.member.set(tuning, integer_or(config, row.parameter.name, row.member.get(tuning)));
    return tuning;
  }

  /// The variant and the value of every row, including those that the variant ignores; see `without_unused`.
  [[nodiscard]] Values values_of(const Tuning& tuning) const {
    Values values;
    if constexpr (kHasVariants) values["variant"] = std::string{name(tuning.variant)};
    for (const Row& row : rows_) values[row.parameter.name] = row.member.get(tuning);
    return values;
  }

  /// C++17 that initialises this tuning. `rest` initialises the members that follow the last row.
  [[nodiscard]] std::string initializer_of(const Tuning& tuning,
                                           const std::vector<std::string>& rest = {}) const {
    std::string text = '{' + family_ + "::Variant{" + std::to_string(static_cast<int>(tuning.variant)) + '}';
    for (const Row& row : rows_) {
      const std::string value = std::to_string(row.member.get(tuning));
      text += ", " + (row.enum_name.empty() ? value : row.enum_name + '{' + value + '}');
    }
    for (const std::string& member : rest) text += ", " + member;
    return text + '}';
  }

 private:
  static constexpr bool kHasVariants = requires(Tuning tuning) { tuning.variant; };

  std::string family_;
  std::vector<Row> rows_;
  void (*set_defaults_)(Tuning&);
};

}  // namespace gtune
