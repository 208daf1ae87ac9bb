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

/// Writes JSON on one line, or indented by `indent` spaces. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = -1);

Json to_json_object(const Values& values);

// NOLINTBEGIN(bugprone-macro-parentheses): Record is a type.
#define GTUNE_DECLARE_JSON(Record)                \
  void to_json(Json& json, const Record& record); \
  void from_json(const Json& json, Record& record)
// NOLINTEND(bugprone-macro-parentheses)

GTUNE_DECLARE_JSON(Axis);
GTUNE_DECLARE_JSON(Workload);
GTUNE_DECLARE_JSON(Work);
GTUNE_DECLARE_JSON(DeviceInfo);
GTUNE_DECLARE_JSON(Timing);
GTUNE_DECLARE_JSON(Conditions);
GTUNE_DECLARE_JSON(LaunchShape);
GTUNE_DECLARE_JSON(Launches);
GTUNE_DECLARE_JSON(SourceLine);
GTUNE_DECLARE_JSON(InstructionGroup);
GTUNE_DECLARE_JSON(Operand);
GTUNE_DECLARE_JSON(KernelCounters);
GTUNE_DECLARE_JSON(CounterReport);
GTUNE_DECLARE_JSON(KernelReport);
GTUNE_DECLARE_JSON(Measurement);
GTUNE_DECLARE_JSON(HeaderList);
GTUNE_DECLARE_JSON(SizeCheck);
GTUNE_DECLARE_JSON(Deviation);
GTUNE_DECLARE_JSON(MappedFile);
GTUNE_DECLARE_JSON(MappedLine);
GTUNE_DECLARE_JSON(MappedKernel);
GTUNE_DECLARE_JSON(SourceMap);
GTUNE_DECLARE_JSON(Verification);
GTUNE_DECLARE_JSON(Trial);
GTUNE_DECLARE_JSON(DeviceTrial);
/// The trace of one call, with its events as CallEvents. A program's threads and processes are not kept.
GTUNE_DECLARE_JSON(Trace);
GTUNE_DECLARE_JSON(TimeBreakdown);

}  // namespace gtune
