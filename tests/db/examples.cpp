#include "tests/db/examples.hpp"

#include "db/records/json_support.hpp"

namespace gtune {

DeviceInfo example_card() {
  return {DeviceKind::kGpu, "NVIDIA H100", 132,      85'000'000'000, 90,
          52'428'800,       232'448,       "580.65", "GPU-5a1e",     "Xeon, PCIe 5 x16"};
}

Run example_run(const std::string& command) {
  return {"smooth", command, Objective::kLatency, example_card(), "2026-01-31T12:00:00Z"};
}

Trial example_trial(const std::string& memory, double median_us) {
  return {.key = "0123456789012345678901234567890e",
          .workload = {"smooth", 1920, 1080, Precision::kF16, 4, {{"rounds", 10}, {"arithmetic", "7"}}},
          .config = {{"variant", "fused"}, {"block_x", 32}, {"memory", memory}},
          .stage = Stage::kFinal,
          .cache = Cache::kCold,
          .work = {5'000'000'001, 5'000'000'002, 9'007'199'254'740'993},
          .result = {.timing = {{11.0, 0.1 + 0.2, 1.0 / 3}, median_us, 9.5, 11.5, 16, Stop::kCapped},
                     .error = 1e-300,
                     .device_bytes = 6'000'000'000,
                     .conditions = {1980, 2619, ""}},
          .kernels = {{"smooth<float, 4>", 40, 8, 4096}, {"copy", {}, {}, {}}},
          .compiler = "NVRTC 13.0",
          .measured_at = "2026-01-31T12:00:01Z"};
}

Trace example_trace() {
  return {100.5,
          {{Activity::kUpload, "memcpy", 1.5, 40, 8'000'000'000, 0, 7},
           {Activity::kApiCall, "sync", 1.5, 99, 0, {}, 8}},
          2,
          true};
}

Split example_split() { return {100.5, 38.5, 20, 30, std::nullopt, 7, 5, 39, 21, 31}; }

std::string describe(const Trial& trial) { return Json(trial).dump(); }
std::string describe(const DeviceTrial& trial) { return Json(trial).dump(); }
std::string describe(const Trace& trace) { return Json(trace).dump(); }
std::string describe(const Split& split) { return Json(split).dump(); }

TrialId add_winner(Store& store, const Trial& trial, const DeviceInfo& device) {
  const RunId run = store.begin_run(example_run());
  const TrialId id = store.add_trial(run, device, trial);
  store.finish_run(run, {{id, Role::kWinner}}, {{id, "basis"}});
  return id;
}

}  // namespace gtune
