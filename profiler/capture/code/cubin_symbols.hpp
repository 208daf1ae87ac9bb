// The driver cannot list a module's variables, and the library that runs inside a user's program cannot load
// libelf, so this reads a cubin's tables.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

struct CubinSymbol {
  std::string name;
  bool is_function = false;  ///< Otherwise it is a __device__ or __constant__ variable.
  /// A function's machine code, or a variable's initial value. Empty for a variable that starts as zeros. It
  /// points into the cubin.
  std::string_view contents;
};

/// Empty for anything but a well-formed ELF file.
std::vector<CubinSymbol> symbols_of_cubin(std::string_view cubin);

/// As 90 for sm_90; 0 for anything but a cubin.
int architecture_of_cubin(std::string_view cubin);

/// Whether it was compiled with -lineinfo or -G.
bool has_line_table(std::string_view cubin);

/// The line table, in which each instruction's address has become its offset in the cubin. In the cubin
/// itself, every function begins at 0. Empty if there is none.
std::string line_table_of(std::string_view cubin);

/// The linker keeps this variable of libcudadevrt only in modules that launch kernels.
inline constexpr const char* kDeviceRuntimeVariable = "__CNPRT_VERSION_NUMBER__";

inline bool has_device_runtime(const std::vector<CubinSymbol>& symbols) {
  return std::ranges::count(symbols, kDeviceRuntimeVariable, &CubinSymbol::name) > 0;
}

}  // namespace gtune
