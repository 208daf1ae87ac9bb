// What NVRTC and nvcc have in common.
#pragma once

#include <algorithm>

#include "tuner/compile/compiler.hpp"
#include "tuner/compile/headers.hpp"
#include "tuner/compile/ptxas_log.hpp"

namespace gtune {

/// Returns the source's options, with C++17 unless they name another standard. The architecture is the GPU's,
/// but an option such as -arch=sm_90a enables that GPU's architecture-specific instructions. -O3 applies only
/// to host code, which is not generated.
inline std::vector<std::string> device_options(const Source& source) {
  std::string architecture = "-arch=sm_" + std::to_string(source.architecture);
  std::vector<std::string> options;
  for (const std::string& option : source.options) {
    if (option == architecture + 'a' || option == architecture + 'f') architecture = option;
    const bool is_for_the_host = option.size() == 3 && option.starts_with("-O");
    if (!option.starts_with("-arch=") && !is_for_the_host) options.push_back(option);
  }
  const auto names_a_standard = [](const std::string& option) {
    return option.starts_with("-std") || option.starts_with("--std");
  };
  if (std::ranges::none_of(options, names_a_standard)) options.emplace_back("-std=c++17");
  options.push_back(architecture);
  return options;
}

inline Compiled failure(const std::string& log) {
  constexpr std::size_t kLongestLog = 16U << 10U;
  return {exceeds_gpu_limits(log) ? Status::kInvalid : Status::kCompileError,
          with_cause_first(log).substr(0, kLongestLog)};
}

inline Compiled success(const Source& source, std::map<std::string, std::string> mangled, std::string cubin,
                        std::string_view ptx, std::string_view log) {
  Compiled compiled{Status::kOk, "", std::move(mangled), std::move(cubin)};
  for (const std::string& kernel : source.kernels)
    compiled.reports.emplace_back(parse_ptxas_log(log, compiled.mangled.at(kernel))).name = kernel;
  const auto symbols_of = [&](std::vector<std::string> names) {
    for (std::string& name : names) name = compiled.mangled.at(name);
    return names;
  };
  if (source.is_users())
    compiled.facts = facts_of_ptx(ptx, symbols_of(source.kernels), symbols_of(source.symbols));
  return compiled;
}

inline Compiled with_headers(Compiled compiled, std::vector<std::string> listed) {
  compiled.headers = users_headers(std::move(listed));
  compiled.headers_hash = hash_of_files(compiled.headers);
  return compiled;
}

}  // namespace gtune
