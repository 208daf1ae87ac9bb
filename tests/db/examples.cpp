#include "tests/db/examples.hpp"

#include "db/records/json_support.hpp"

namespace gtune {
namespace {

constexpr LaunchShape kShape{{5'000'000'000, 2, 3}, {32, 4, 5}, 40, 8, 4096};

Json members_of(const LaunchShape& shape) {
  return {shape.grid, shape.block, shape.registers, shape.local_bytes, shape.shared_bytes};
}

}  // namespace

DeviceInfo example_gpu() {
  return {DeviceKind::kGpu, "NVIDIA H100", 132,      85'000'000'000, 90,
          52'428'800,       232'448,       "580.65", "GPU-5a1e",     "Xeon, PCIe 5 x16"};
}

Run example_run(const std::string& command) {
  return {"smooth", command, Objective::kLatency, example_gpu(), "2026-01-31T12:00:00Z"};
}

Trial example_trial(const std::string& memory, double median_us) {
  return {.key = "0123456789012345678901234567890e",
          .workload = {"smooth", {1920, 1080}, ElementType::kF16, 4, {{"rounds", 10}, {"arithmetic", "7"}}},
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
  return trace_of_call(100.5,
                       {{Activity::kUpload, "memcpy", 1.5, 40, 8'000'000'000, 0, 7},
                        {Activity::kApiCall, "sync", 1.5, 99, 0, {}, 8}},
                       2, true);
}

TimeBreakdown example_split() { return {100.5, 38.5, 20, 30, std::nullopt, 7, 5, 39, 21, 31}; }

CounterReport example_counters() {
  return {{{"blur(float*)",
            kShape,
            {{"dram__bytes.sum", 1e9}, {"sm__cycles_elapsed.max", 1.0 / 3}},
            {{{"blur.cu", 7}, Operation::kLoad, 4, 1, 3, {{"long_scoreboard", 90}}}}},
           {"blur(float*)", {}, {}}},
          "one pass failed"};
}

Profile example_profile() {
  return {.program = "./app 'a b'",
          .ending = {3, 9},
          .trace = {.window = {5, 6'000'000'000},
                    .events = {{10, 40, 0, 0, 0, 7, 1, 1},
                               {20, 1020, 0, 1, 1, 7},
                               {30, 3030, 0, 1, 1, 8},
                               {50, 90, 5'000'000'000, 2, 2, 0, 0, 0xffff'8000'0000'0000}},
                    .labels = {{Activity::kApiCall, "cudaLaunchKernel"},
                               {Activity::kKernel, "blur(float*)", kShape},
                               {Activity::kMigrationUp, "on fault"}},
                    .lanes = {{0, {}, 4711}, {0, 0, 13, true}, {1, 1, {}}},
                    .sites = {{}, {"main at app.py:4", {"/src/app.py", 4}, Framework::kJax, "jax.jit"}},
                    .operands = {{}, {{0, 0x7f00'0000'0000}, {2, 0x7f00'0000'0100}}},
                    .code = {{"blur(float*)", {{{"blur.cu", 7}, Operation::kStore, 16, 0, 2}}}},
                    .processes = {{4711, "app", true}, {4712, "child", false}},
                    .gpus = {{example_gpu(), 1980, {{7, {1755, 2619, "power-cap"}}, {8, {}}}},
                             {example_gpu(), {}, {{9, {1, 2, ""}}}}},
                    .lost_records = 2,
                    .paging_recorded = false,
                    .warnings = {"one", "two"}},
          .counters = example_counters()};
}

std::string describe(const Trial& trial) { return Json(trial).dump(); }
std::string describe(const DeviceTrial& trial) { return Json(trial).dump(); }
std::string describe(const Trace& trace) { return Json(trace).dump(); }
std::string describe(const TimeBreakdown& breakdown) { return Json(breakdown).dump(); }

std::string describe(const CounterReport& report) {
  Json all{report.unavailable};
  for (const auto& [name, launch, values, code] : report.kernels)
    all.push_back({name, members_of(launch), values, code});
  return all.dump();
}

std::string describe(const Profile& profile) {
  const Trace& trace = profile.trace;
  Json all{profile.program,       profile.ending.exit_status,
           profile.ending.signal, trace.window.start_ns,
           trace.window.end_ns,   trace.events.size(),
           trace.operands,        trace.code,
           trace.lost_records,    trace.paging_recorded,
           trace.warnings,        profile.counters ? describe(*profile.counters) : "none"};
  for (const auto& [activity, name, launch] : trace.labels)
    all.push_back({activity, name, launch ? members_of(*launch) : Json{}});
  for (const auto& [process, gpu, id, is_default] : trace.lanes)
    all.push_back({process, gpu, id, is_default});
  for (const auto& [function, source, framework, name] : trace.sites)
    all.push_back({function, source, framework, name});
  for (const auto& [pid, name, finished] : trace.processes) all.push_back({pid, name, finished});
  for (const auto& [device, top_clock_mhz, clocks] : trace.gpus) {
    all.push_back({device, top_clock_mhz});
    for (const auto& [time_ns, conditions] : clocks) all.push_back({time_ns, conditions});
  }
  return all.dump();
}

TrialId add_winner(Store& store, const Trial& trial, const DeviceInfo& device) {
  const RunId run = store.begin_run(example_run());
  const TrialId id = store.add_trial(run, device, trial);
  store.finish_run(run, {{id, Role::kWinner}}, {{id, "basis"}});
  return id;
}

}  // namespace gtune
