// Compiles with nvcc. It is used for files with host code, which NVRTC rejects.
#pragma once

#include <filesystem>
#include <optional>

#include "tuner/compile/compiler.hpp"

namespace gtune {

struct Nvcc {
  std::string program;
  std::string name;      ///< "nvcc 13.0"
  std::string identity;  ///< The full text of nvcc's version output.
};

/// Looks for nvcc in this order: $GTUNE_NVCC, the toolkit that gtune was built with, then the PATH or
/// /usr/local/cuda.
std::optional<Nvcc> find_nvcc();

/// Works in a folder of its own inside `scratch`.
Compiled compile_with_nvcc(const Source& source, const std::filesystem::path& scratch);

}  // namespace gtune
