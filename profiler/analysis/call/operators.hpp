// CuPy's and JAX's operators leave no name in a backtrace, but they show in the names of kernels and ranges.
#pragma once

#include <string>
#include <string_view>

namespace gtune {

/// "cupy.exp" for "cupy_exp__float32_float32". Empty for a kernel that is not CuPy's.
inline std::string cupy_operator_of(std::string_view kernel) {
  constexpr std::string_view kPrefix = "cupy_";
  if (!kernel.starts_with(kPrefix)) return "";
  kernel.remove_prefix(kPrefix.size());
  return "cupy." + std::string{kernel.substr(0, kernel.find("__"))};
}

/// "jit(step)/exp" for ranges that end in "Thunk:#name=jit(step)/exp,hlo_op=...". Empty for any others.
inline std::string jax_operator_of(std::string_view ranges) {
  constexpr std::string_view kPrefix = "Thunk:#name=";
  const std::size_t thunk = ranges.rfind(kPrefix);
  if (thunk == std::string_view::npos) return "";
  ranges.remove_prefix(thunk + kPrefix.size());
  return std::string{ranges.substr(0, ranges.find_first_of(",#"))};
}

}  // namespace gtune
