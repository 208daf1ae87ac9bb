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

Json to_json_object(const Values& values) { return values; }
Values values_from_json(const Json& json) { return json.get<Values>(); }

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

GTUNE_DEFINE_JSON(Workload, family, width, height, precision, batch, settings)
GTUNE_DEFINE_JSON(Work, input_bytes, output_bytes, operations)
GTUNE_DEFINE_JSON(DeviceInfo, kind, name, processors, memory_bytes, compute_capability, l2_bytes,
                  shared_bytes_per_block, driver, uuid, host)
GTUNE_DEFINE_JSON(Timing, samples_us, median_us, low_us, high_us, calls_per_sample, stop)
GTUNE_DEFINE_JSON(Conditions, sm_clock_mhz, memory_clock_mhz, throttling)
GTUNE_DEFINE_JSON(KernelReport, name, registers, spill_bytes, static_shared_bytes)
GTUNE_DEFINE_JSON(Measurement, status, reason, timing, error, device_bytes, conditions)
GTUNE_DEFINE_JSON(Trial, id, key, workload, config, stage, cache, work, result, kernels, compiler,
                  measured_at)
GTUNE_DEFINE_JSON(DeviceTrial, device, trial)
GTUNE_DEFINE_JSON(TraceEvent, activity, name, start_us, end_us, bytes, stream, correlation)
GTUNE_DEFINE_JSON(Trace, duration_us, events, lost_records, transfers_hidden)
GTUNE_DEFINE_JSON(Split, total_us, upload_us, compute_us, download_us, overlapped_us, host_us, idle_us,
                  upload_busy_us, compute_busy_us, download_busy_us)

}  // namespace gtune
