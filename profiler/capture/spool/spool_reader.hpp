#pragma once

#include <filesystem>

#include "db/records/program_trace.hpp"

namespace gtune {

/// Joins the processes of a spool into one timeline, clipped to `window`, with the GPUs' stamps corrected
/// and the call sites named. The window ends early where a file could not be written or is damaged. GPUs get
/// no clocks. It takes little more memory than the events do.
[[nodiscard]] ProgramTrace read_spool(const std::filesystem::path& folder, Window window);

}  // namespace gtune
