#pragma once

#include <cupti_result.h>

#include <string>

#include "profiler/capture/cupti_library.hpp"

/// Calls one of CUPTI's functions, and throws CountersUnavailable if it fails.
#define GTUNE_PROFILER_CALL(api, function, ...) (api).call<decltype(function)>(#function, __VA_ARGS__)
/// A zeroed parameter block of the size that CUPTI expects.
#define GTUNE_PROFILER_PARAMS(type) \
  type { .structSize = type##_STRUCT_SIZE }

namespace gtune {

/// CUPTI's profiler functions, which are looked up as they are called.
class ProfilerApi {
 public:
  /// Throws CountersUnavailable.
  ProfilerApi();

  template <class Function, class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    check(reinterpret_cast<Function*>(find(name))(arguments...), name);
  }

 private:
  [[nodiscard]] void* find(const char* name) const;
  void check(CUptiResult result, const char* name) const;

  CuptiLibrary cupti_;
};

/// What a failure means to a user, and what would help. `detail` names the call and its result.
[[nodiscard]] std::string why_no_counters(CUptiResult result, const std::string& detail);

}  // namespace gtune
