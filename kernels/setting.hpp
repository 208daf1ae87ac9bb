#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

/// An option that changes the result, such as the number of rounds.
struct Setting {
  std::string name;
  std::string summary;
  Value default_value;
  std::vector<std::string> choices;  ///< The allowed values of a string. An integer must be in [min, max].
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::optional<ElementType> only_for;  ///< Workloads of other precisions do not have this setting.
  /// For a choice of test data: the values that a sweep covers by default.
  std::vector<Value> swept;
  /// For free text, such as a filter: converts what the user typed into a value that needs no file, or throws
  /// InputError. Stored values do not pass through `read`; Family::require_valid checks them.
  std::function<std::string(const std::string&)> read;
  std::string forms;  ///< Describes the forms of text that `read` accepts.
  /// If set, computes the default from the other settings, in place of `default_value`.
  std::function<Value(const Values&)> default_for;
  /// If set, throws InputError when the typed value, or the default, is only test data for a sweep. It is
  /// called before the user's own data is filtered.
  std::function<void(const std::optional<std::string>& typed)> refuse_test_data;
};

/// Throws InputError.
void require_allowed(const Setting& setting, const Value& value);

}  // namespace gtune
