#include "tuner/worker/wire.hpp"

#include "db/records/json_support.hpp"
#include "tuner/compile/compiler.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, text, kernels, architecture, symbols, options, includes, nvcc,
                                   circumstances)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StateVariable, symbol, name, is_declared)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModuleFacts, state, unfilled, uses_shared_memory, layouts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Compiled, status, log, mangled, cubin, reports, facts, headers,
                                   headers_hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cubin, kernels, mangled, image, facts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, config, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SpecSetup, file, text, reference, timeout_s, bool_buffers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setup, workload, seed, cache, probes, spec)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sampling, sample_us, min_samples, max_samples, steady_within, budget_us,
                                   floor_samples, leader_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, candidates, sampling, timeout_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckRequest, candidate, workload, data, reference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckResult, outcome, reason, status)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SanitizerRequest, tool, candidate, data, launch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Footprint, buffer, used, elements)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Instruments, why_no_counters, meters_energy, free_bytes)

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  Json::to_msgpack(Json(value), bytes);
  return bytes;
}

template <class T>
T decode(std::string_view bytes) {
  return Json::from_msgpack(bytes).get<T>();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define GTUNE_ON_THE_WIRE(Type)             \
  template std::string encode(const Type&); \
  template Type decode<Type>(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)

GTUNE_ON_THE_WIRE(Source);
GTUNE_ON_THE_WIRE(Compiled);
GTUNE_ON_THE_WIRE(Code);
GTUNE_ON_THE_WIRE(Candidate);
GTUNE_ON_THE_WIRE(Setup);
GTUNE_ON_THE_WIRE(Request);
GTUNE_ON_THE_WIRE(CheckRequest);
GTUNE_ON_THE_WIRE(CheckResult);
GTUNE_ON_THE_WIRE(SanitizerRequest);
GTUNE_ON_THE_WIRE(std::vector<Footprint>);
GTUNE_ON_THE_WIRE(bool);
GTUNE_ON_THE_WIRE(Workload);
GTUNE_ON_THE_WIRE(DeviceInfo);
GTUNE_ON_THE_WIRE(Limits);
GTUNE_ON_THE_WIRE(Trace);
GTUNE_ON_THE_WIRE(Instruments);
GTUNE_ON_THE_WIRE(CounterReport);
GTUNE_ON_THE_WIRE(std::optional<double>);
GTUNE_ON_THE_WIRE(std::vector<Measurement>);

}  // namespace gtune
