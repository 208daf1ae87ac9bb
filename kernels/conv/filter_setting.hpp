// The settings `filter` and `border`, which conv and enhance share.
#pragma once

#include "kernels/conv/problem.hpp"
#include "kernels/family.hpp"

namespace gtune::conv {

constexpr auto names_of(Border /*tag*/) { return names("zero", "replicate", "wrap", "symmetric"); }

Setting filter_setting(const std::string& default_value);
Setting border_setting(Border default_value);

/// Whether a value of `filter` names a Gaussian or a box filter.
bool is_blur(const Value& filter);

/// The value of `filter` that holds these taps.
std::string stored_text(const Filter& filter);

/// Throws InputError if the workload lacks the setting.
std::string setting_text(const Workload& workload, const std::string& name);

/// Reads a value that filter_setting has stored, and never opens a file. Throws InputError.
Filter filter_of(const Workload& workload);
Border border_of(const Workload& workload);

inline Problem problem_of(const Workload& workload) {
  return {workload.precision, static_cast<int>(workload.size.width()),
          static_cast<int>(workload.size.height()), filter_of(workload), border_of(workload)};
}

/// Transposes the filter if needed, so that it lies along a signal: an image of one row or one column.
Adaptation adapted(const Workload& workload, const DataTraits& data);

}  // namespace gtune::conv
