// What NVRTC and nvcc have in common.
#pragma once

#include <algorithm>

#include "tuner/compile/compiler.hpp"
#include "tuner/compile/ptxas_log.hpp"

namespace gtune {

/// C++17, unless they name another.
inline std::vector<std::string> with_standard(std::vector<std::string> options) {
  const auto names_one = [](const std::string& option) {
    return option.starts_with("-std") || option.starts_with("--std");
  };
  if (std::ranges::none_of(options, names_one)) options.emplace_back("-std=c++17");
  return options;
}

inline Compiled failure(const std::string& log) {
  constexpr std::size_t kLongestLog = 16U << 10U;
  return {exceeds_card_limits(log) ? Status::kInvalid : Status::kCompileError, log.substr(0, kLongestLog)};
}

inline Compiled success(const Source& source, std::map<std::string, std::string> mangled, std::string cubin,
                        std::string_view log) {
  Compiled compiled{Status::kOk, "", std::move(mangled), std::move(cubin)};
  for (const std::string& kernel : source.kernels)
    compiled.reports.emplace_back(parse_ptxas_log(log, compiled.mangled.at(kernel))).name = kernel;
  return compiled;
}

}  // namespace gtune
