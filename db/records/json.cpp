#include "db/records/json.hpp"

#include <limits>

#include "db/records/json_support.hpp"

void nlohmann::adl_serializer<gtune::Value>::to_json(gtune::Json& json, const gtune::Value& value) {
  std::visit([&](const auto& held) { json = held; }, value);
}

void nlohmann::adl_serializer<gtune::Value>::from_json(const gtune::Json& json, gtune::Value& value) {
  constexpr std::uint64_t kLargest = std::numeric_limits<std::int64_t>::max();
  if (json.is_string()) {
    value = json.get<std::string>();
  } else if (json.is_number_unsigned() ? json.get<std::uint64_t>() <= kLargest : json.is_number_integer()) {
    value = json.get<std::int64_t>();
  } else {
    throw std::invalid_argument{"a setting or parameter must be a 64-bit integer or a string, not " +
                                (json.is_primitive() ? json.dump() : json.type_name())};
  }
}

namespace gtune {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json to_json_object(const Values& values) { return values; }

// NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE without `inline`, so that the conversions are compiled once.
#define GTUNE_MEMBER_TO_JSON(member) json[#member] = record.member;
#define GTUNE_MEMBER_FROM_JSON(member) json.at(#member).get_to(record.member);
// NOLINTBEGIN(bugprone-macro-parentheses): Record is a type.
#define GTUNE_DEFINE_JSON(Record, ...)                                                                      \
  void to_json(Json& json, const Record& record) { NLOHMANN_JSON_PASTE(GTUNE_MEMBER_TO_JSON, __VA_ARGS__) } \
  void from_json(const Json& json, Record& record) {                                                        \
    NLOHMANN_JSON_PASTE(GTUNE_MEMBER_FROM_JSON, __VA_ARGS__)                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

GTUNE_DEFINE_JSON(Axis, name, length)
GTUNE_DEFINE_JSON(Work, input_bytes, output_bytes, operations)
GTUNE_DEFINE_JSON(DeviceInfo, kind, name, processors, memory_bytes, compute_capability, l2_bytes,
                  shared_bytes_per_block, driver, uuid, host)
GTUNE_DEFINE_JSON(Timing, samples_us, median_us, low_us, high_us, calls_per_sample, stop)
GTUNE_DEFINE_JSON(Conditions, sm_clock_mhz, memory_clock_mhz, throttling)
GTUNE_DEFINE_JSON(LaunchShape, grid, block, registers, local_bytes, shared_bytes)
GTUNE_DEFINE_JSON(Launches, shape, count)
GTUNE_DEFINE_JSON(SourceLine, file, line)

/// Most code is not inlined, so `in_kernel` is left out where it is the same as `source`.
void to_json(Json& json, const InstructionGroup& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_TO_JSON, source, operation, bytes, loop_depth, count, samples)
  if (record.in_kernel != record.source) json["in_kernel"] = record.in_kernel;
}
void from_json(const Json& json, InstructionGroup& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_FROM_JSON, source, operation, bytes, loop_depth, count, samples)
  record.in_kernel = json.value("in_kernel", record.source);
}

GTUNE_DEFINE_JSON(Operand, parameter, address)
GTUNE_DEFINE_JSON(KernelCounters, name, launch, values, code)
GTUNE_DEFINE_JSON(CounterReport, kernels, unavailable)
GTUNE_DEFINE_JSON(Measurement, status, reason, timing, error, device_bytes, conditions)
GTUNE_DEFINE_JSON(HeaderList, names, hash)
GTUNE_DEFINE_JSON(SizeCheck, kernel, workload, passed)
GTUNE_DEFINE_JSON(Deviation, largest, typical, share)
GTUNE_DEFINE_JSON(MappedFile, name, text)
GTUNE_DEFINE_JSON(MappedLine, file, line)
GTUNE_DEFINE_JSON(MappedKernel, name, lines, inputs, outputs, not_fused_because)
GTUNE_DEFINE_JSON(SourceMap, files, kernels)
GTUNE_DEFINE_JSON(DeviceTrial, device, trial)
GTUNE_DEFINE_JSON(CallEvent, activity, name, start_us, end_us, bytes, stream, correlation)
GTUNE_DEFINE_JSON(TimeBreakdown, total_us, upload_us, compute_us, download_us, overlapped_us, host_us,
                  idle_us, upload_busy_us, compute_busy_us, download_busy_us)

void to_json(Json& json, const Trace& record) {
  json["duration_us"] = record.duration_us();
  json["events"] = call_events_of(record);
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_TO_JSON, lost_records, transfers_hidden)
}

void from_json(const Json& json, Trace& record) {
  record =
      trace_of_call(json.at("duration_us").get<double>(), json.at("events").get<std::vector<CallEvent>>());
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_FROM_JSON, lost_records, transfers_hidden)
}

// Every workload has its first two lengths as `width` and `height`. Any other size than an image's also has
// `axes`.
void to_json(Json& json, const Workload& record) {
  json["family"] = record.family;
  json["width"] = record.size.width();
  json["height"] = record.size.height();
  if (record.size.is_known() && !record.size.is_image()) json["axes"] = record.size.axes();
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_TO_JSON, precision, batch, settings)
}

void from_json(const Json& json, Workload& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_FROM_JSON, family, precision, batch, settings)
  record.size = json.contains("axes") ? Size{json.at("axes").get<std::vector<Axis>>()}
                : json.at("width") == 0
                    ? Size{}
                    : Size{json.at("width").get<std::int64_t>(), json.at("height").get<std::int64_t>()};
}

// Older files lack the later members, so those are written and read only where they are known.
void to_json(Json& json, const KernelReport& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_TO_JSON, name, registers, spill_bytes, static_shared_bytes)
  if (record.stack_bytes) json["stack_bytes"] = record.stack_bytes;
  if (record.constant_bytes) json["constant_bytes"] = record.constant_bytes;
  if (!record.launches.empty()) json["launches"] = record.launches;
  if (record.time_us) json["time_us"] = record.time_us;
}

void from_json(const Json& json, KernelReport& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_FROM_JSON, name, registers, spill_bytes, static_shared_bytes)
  if (json.contains("stack_bytes")) json.at("stack_bytes").get_to(record.stack_bytes);
  if (json.contains("constant_bytes")) json.at("constant_bytes").get_to(record.constant_bytes);
  if (json.contains("launches")) json.at("launches").get_to(record.launches);
  if (json.contains("time_us")) json.at("time_us").get_to(record.time_us);
}

void to_json(Json& json, const Verification& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_TO_JSON, headers, sizes, constraints_hash, listed, reference)
  if (!record.user_file.empty()) json["spec_file"] = record.user_file;
  if (record.deviation) json["deviation"] = record.deviation;
  if (!record.source_map.files.empty()) json["source_map"] = record.source_map;
  json["checks"] = Json::object();
  for (const auto& [kind, obstacle] : record.checks) json["checks"][std::string{name(kind)}] = obstacle;
}

void from_json(const Json& json, Verification& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_FROM_JSON, headers, sizes, constraints_hash, listed, reference)
  record.user_file = json.value("spec_file", "");
  if (json.contains("deviation")) json.at("deviation").get_to(record.deviation);
  record.source_map = json.value("source_map", SourceMap{});
  for (const auto& [kind, obstacle] : json.at("checks").items())
    obstacle.get_to(record.checks[Json(kind).get<CheckKind>()]);
}

// Most trials have no verification, so that member is written only where there is one.
void to_json(Json& json, const Trial& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_TO_JSON, id, key, workload, config, stage, cache, work, result, kernels,
                      compiler, measured_at)
  if (record.verification != Verification{}) json["verification"] = record.verification;
}

void from_json(const Json& json, Trial& record) {
  NLOHMANN_JSON_PASTE(GTUNE_MEMBER_FROM_JSON, id, key, workload, config, stage, cache, work, result, kernels,
                      compiler, measured_at)
  if (json.contains("verification")) json.at("verification").get_to(record.verification);
}

std::string cause_of(const std::exception& error) {
  std::string_view text = error.what();
  if (text.starts_with("[json.")) text.remove_prefix(text.find("] ") + 2);
  return std::string{text.substr(0, text.find("; last read"))};
}

}  // namespace gtune
