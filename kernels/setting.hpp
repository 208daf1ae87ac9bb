#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

/// Something that changes the answer, such as the number of rounds.
struct Setting {
  std::string name;
  std::string summary;
  Value default_value;
  std::vector<std::string> choices;  ///< For a word; an integer lies in [min, max].
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::optional<ElementType> only_for;  ///< Workloads of other precisions do not have it.
  std::vector<Value> swept;             ///< For a choice of test data: what a sweep covers unless told.
  /// For free text, such as a filter: turns what the user typed into a value that needs no file, or throws
  /// InputError. Stored values never pass through it; Family::require_valid checks those.
  std::function<std::string(const std::string&)> read;
  std::string forms;  ///< What `read` takes.
  /// If set, it gives the default from the other settings, in place of `default_value`.
  std::function<Value(const Values&)> default_for;
  /// If set, it throws InputError where what was typed, or the default, is only test data for a sweep. It is
  /// called before the user's own data is filtered.
  std::function<void(const std::optional<std::string>& typed)> refuse_test_data;
};

/// Throws InputError.
void require_allowed(const Setting& setting, const Value& value);

}  // namespace gtune
