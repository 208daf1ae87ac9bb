// A call is {verb, arguments...}, and its answer is {outcome, value or message}. kFailed and kBadInput also
// have a cause. Any number of {kRunning, whose code} messages may precede the answer.
#pragma once

#include <string_view>

namespace gtune::protocol {

constexpr std::string_view kDescribe = "describe";
constexpr std::string_view kPeaks = "limits";
constexpr std::string_view kPrepare = "prepare";
constexpr std::string_view kMeasure = "measure";
constexpr std::string_view kCheck = "check";
constexpr std::string_view kFootprints = "footprints";
constexpr std::string_view kTrace = "trace";
constexpr std::string_view kInstruments = "instruments";
constexpr std::string_view kCount = "count";
constexpr std::string_view kEnergy = "energy";
constexpr std::string_view kLoad = "load";
constexpr std::string_view kApply = "apply";

constexpr std::string_view kRunning = "running";
constexpr std::string_view kDone = "done";
constexpr std::string_view kBadInput = "bad-input";
constexpr std::string_view kNoDevice = "no-device";
constexpr std::string_view kNoTracing = "no-tracing";
constexpr std::string_view kFailed = "failed";

}  // namespace gtune::protocol
