#pragma once

#include <filesystem>

namespace gtune {

/// The main function of the worker that runs under compute-sanitizer. It makes one call on buffers without
/// guard bytes, so that the tool knows their true bounds. The files hold a Setup and a SanitizerRequest.
/// Returns the exit status.
int run_for_sanitizer(int ordinal, const std::filesystem::path& setup, const std::filesystem::path& request);

}  // namespace gtune
