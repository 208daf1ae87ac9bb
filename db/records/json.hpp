#pragma once

#include <nlohmann/json_fwd.hpp>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"

// A record is an object keyed by its members' names, an enum is its name, and an absent value is null.
// Reading throws a Json::exception for a missing member or a wrong type, and std::invalid_argument for an
// unknown name. Include db/records/json_support.hpp to convert.
namespace gtune {

using Json = nlohmann::json;

/// Returns the error message without the JSON library's tag, and without its quotation of the input, which
/// may be binary.
std::string cause_of(const std::exception& error);

Json to_json_object(const Values& values);

void to_json(Json& json, const Axis& record);
void from_json(const Json& json, Axis& record);
void to_json(Json& json, const Workload& record);
void from_json(const Json& json, Workload& record);
void to_json(Json& json, const Work& record);
void from_json(const Json& json, Work& record);
void to_json(Json& json, const DeviceInfo& record);
void from_json(const Json& json, DeviceInfo& record);
void to_json(Json& json, const Timing& record);
void from_json(const Json& json, Timing& record);
void to_json(Json& json, const Conditions& record);
void from_json(const Json& json, Conditions& record);
void to_json(Json& json, const LaunchShape& record);
void from_json(const Json& json, LaunchShape& record);
void to_json(Json& json, const Launches& record);
void from_json(const Json& json, Launches& record);
void to_json(Json& json, const KernelCounters& record);
void from_json(const Json& json, KernelCounters& record);
void to_json(Json& json, const CounterReport& record);
void from_json(const Json& json, CounterReport& record);
void to_json(Json& json, const KernelReport& record);
void from_json(const Json& json, KernelReport& record);
void to_json(Json& json, const Measurement& record);
void from_json(const Json& json, Measurement& record);
void to_json(Json& json, const HeaderList& record);
void from_json(const Json& json, HeaderList& record);
void to_json(Json& json, const SizeCheck& record);
void from_json(const Json& json, SizeCheck& record);
void to_json(Json& json, const Verification& record);
void from_json(const Json& json, Verification& record);
void to_json(Json& json, const Trial& record);
void from_json(const Json& json, Trial& record);
void to_json(Json& json, const DeviceTrial& record);
void from_json(const Json& json, DeviceTrial& record);
/// The trace of one call, with its events as CallEvents. A program's threads and processes are not kept.
void to_json(Json& json, const Trace& record);
void from_json(const Json& json, Trace& record);
void to_json(Json& json, const TimeBreakdown& record);
void from_json(const Json& json, TimeBreakdown& record);

}  // namespace gtune
