// A GPU, a CPU and a compiler that do what a test says, in the test's own process.
#pragma once

#include <gmock/gmock.h>

#include <set>

#include "tests/db/scratch.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/tuner/sweep/toy_family.hpp"
#include "tuner/sweep/sweep.hpp"

namespace gtune {

/// One configuration that a device was asked to measure.
struct Visit {
  Workload workload;
  Config config;
  std::string kernel;  ///< A toy's variant and tile, as in "b2"; else the variant.
  MemoryMode mode = MemoryMode::kDevice;
  bool again = false;  ///< In a final, after the search.
  bool compilers_awake = false;
};

std::string kernel_name(const Config& config);

/// A right result with an interval of `noise_us` to either side.
Measurement takes(double time_us, double noise_us = 0);

/// Finishes what was requested only when it is waited for.
class FakeCompiler final : public Compiler {
 public:
  std::string name() override { return "Scripted " + version; }
  std::string identity() override { return name(); }
  void request(const std::string& key, const Source& source) override;
  std::shared_ptr<const Compiled> result(const std::string& key) override;
  void wait() override;
  void rest() override;

  std::string version = "1";
  std::map<std::string, Compiled> failures;  ///< By expression.
  std::multiset<std::string> compiled;       ///< Expressions.
  bool awake = false;

 private:
  std::map<std::string, Source> queue_;
  std::map<std::string, std::shared_ptr<const Compiled>> results_;
};

/// All that the devices answer, and all that they were asked in the latest sweep.
struct Script {
  /// The baseline takes 100 us a frame and b2, the best, 20. Host modes add 1 ms for each place in
  /// MemoryMode.
  static Measurement usual(const Visit& visit);

  std::function<Measurement(const Visit&)> measure = usual;
  DeviceInfo gpu = example::h100();
  Peaks peaks{{"memory_gbps", 3000}, {"l2_gbps", 8000}, {"upload_gbps", 50}};
  bool has_cupti = true;
  Instruments instruments{"", true};
  std::function<CounterReport(const Visit&)> count = [](const Visit& visit) {
    return CounterReport{{{visit.kernel, {}, {{"cycles", 1}}}}};
  };
  std::function<std::optional<double>(const Visit&)> power_w = [](const Visit& /*visit*/) { return 300; };
  FakeCompiler compiler;

  std::vector<Visit> visits;
  std::vector<std::vector<std::string>> groups;  ///< The kernels of each request that had several.
  std::vector<std::string> counted;              ///< Kernels, as are the next.
  std::vector<std::string> metered;
  int limit_measurements = 0;
  int traces = 0;
  const Device* holder = nullptr;  ///< The one that is at work.
};

std::unique_ptr<Device> make_fake_device(Script& script, const DeviceInfo& info);
SweepDevices rig_of(Script& script);

/// Starts with the toy family on one 100x100 f32 image, on the GPU's memory only.
class FakeSweep : public testing::Test {
 protected:
  SweepReport run(const Family& family);
  SweepReport run() { return run(toy); }

  void use_batches(const Integers& batches);
  /// Replaces the usual answer for the kernels that are named.
  void answer(const std::map<std::string, Measurement>& by_kernel);

  /// The kernels that the latest sweep measured, in order and leaving out the finals.
  [[nodiscard]] std::vector<std::string> searched() const;
  /// The GPU's stored winner for the first workload.
  [[nodiscard]] Trial winner(CallerMemory memory = CallerMemory::kDevice) const;
  [[nodiscard]] std::string winning_kernel() const { return kernel_name(winner().config); }
  /// "a2 crashed: reason"
  [[nodiscard]] std::vector<std::string> stored_failures() const;

  ScratchFolder folder;
  Store store = Store::open_for_writing(folder / "results.db");
  ToyFamily toy;
  Script script;
  SweepOptions options{"gtune sweep toy", {{"toy", {100, 100}}}, {MemoryMode::kDevice}};
};

}  // namespace gtune
