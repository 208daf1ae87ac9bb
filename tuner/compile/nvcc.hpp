// The second compiler, for files with host code, which NVRTC refuses.
#pragma once

#include <filesystem>
#include <optional>

#include "tuner/compile/compiler.hpp"

namespace gtune {

struct Nvcc {
  std::string program;
  std::string name;      ///< "nvcc 13.0"
  std::string identity;  ///< All that it says of its version.
};

/// $GTUNE_NVCC, else that of the toolkit that gtune was built with, else the one on the PATH or in
/// /usr/local/cuda.
std::optional<Nvcc> find_nvcc();

/// Works in a folder of its own inside `scratch`.
Compiled compile_with_nvcc(const Source& source, const std::filesystem::path& scratch);

}  // namespace gtune
