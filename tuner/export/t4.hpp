#pragma once

#include <string>
#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// The key under which a T4 file holds a size that is not just a width and a height.
inline constexpr const char* kAxesKey = "axes";

/// "width=64 height=64 depth=32"
std::string axes_text(const Size& size);
/// Undoes axes_text. Unset for any other text.
std::optional<Size> parse_axes(const std::string& text);

/// The T4 results format, with each configuration's latest trial. T4 knows no GPU, workload or memory mode,
/// so whichever of those differ among the trials become part of the configuration. `rows` is set to their
/// number.
std::string trials_to_t4(const std::vector<DeviceTrial>& trials, std::size_t& rows);

}  // namespace gtune
