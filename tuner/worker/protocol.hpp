// A call is {verb, arguments...}, and its answer {outcome, value or message}.
#pragma once

#include <span>
#include <string_view>

namespace gtune::protocol {

constexpr std::string_view kDescribe = "describe";
constexpr std::string_view kLimits = "limits";
constexpr std::string_view kPrepare = "prepare";
constexpr std::string_view kMeasure = "measure";
constexpr std::string_view kTrace = "trace";
constexpr std::string_view kApply = "apply";

constexpr std::string_view kDone = "done";
constexpr std::string_view kNoDevice = "no-device";
constexpr std::string_view kNoTracing = "no-tracing";
constexpr std::string_view kFailed = "failed";

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace gtune::protocol
