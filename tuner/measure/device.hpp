#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "db/records/device.hpp"
#include "db/records/trace.hpp"
#include "db/records/trial.hpp"
#include "kernels/test_plan.hpp"
#include "tuner/compile/module_facts.hpp"
#include "tuner/measure/checks.hpp"
#include "tuner/measure/sampling.hpp"

namespace gtune {

struct Cubin {
  std::vector<std::string> kernels;
  std::map<std::string, std::string> mangled;  ///< See Compiled.
  std::string image;
  ModuleFacts facts;
};
using Code = std::vector<Cubin>;

using Constants = std::map<std::string, Bytes>;

struct Candidate {
  Config config;
  Code code;
  std::optional<LaunchList> launches;  ///< Unset for a built-in family, whose launch code the worker has.
};

/// What a worker needs for a user's kernel besides the candidates.
struct UserSetup {
  TestPlan plan;
  Code reference;  ///< Empty if the plan has no oracle.
  double timeout_s = 0;
};

/// What the trials that follow run on.
struct Setup {
  Workload workload;
  std::uint64_t seed = 0;
  Cache cache = Cache::kWarm;
  Code probes;
  std::optional<UserSetup> user;
};

struct Request {
  std::vector<Candidate> candidates;  ///< Several are timed in turn; they share one kind of caller's memory.
  Sampling sampling;
  double timeout_s = 0;  ///< For each candidate.
};

/// One item of other data, at the size of the set-up or at another.
struct CheckRequest {
  Candidate candidate;
  DataKind data = DataKind::kRedrawn;
  std::optional<TestPlan> plan;  ///< For another size. The candidates' launches are for that size too.
  std::optional<Candidate>
      reference;  ///< A configuration that gives the right answer in place of the set-up's.
};

/// One run under one of compute-sanitizer's tools.
struct SanitizerRequest {
  CheckKind tool = CheckKind::kMemcheck;
  Candidate candidate;
  /// For a smaller size than the set-up's. Without it, a smaller launch gets the buffers of the set-up.
  std::optional<TestPlan> plan;
};

using Heartbeat = std::function<void(Running)>;

/// What a device can tell besides times, as far as is known without starting work on it.
struct Instruments {
  std::string why_no_counters = "only a GPU has hardware counters";  ///< Empty if they may be read.
  bool meters_energy = false;
  std::optional<std::int64_t> free_bytes;  ///< Of the GPU's memory.
};

/// What the tuner measures on: a GPU or the CPU, here or behind a worker process, or a test's script.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// Begins, without waiting, whatever part of starting up leaves the GPU to others.
  virtual void wake() {}
  /// Throws NoDeviceError.
  virtual DeviceInfo describe() = 0;
  virtual Limits measure_limits(const Code& probes) = 0;

  /// `input` is the user's data, whole items in the workload's precision, or empty.
  virtual void prepare(const Setup& setup, std::span<const std::byte> input) = 0;
  /// Verifies and times. A candidate's failure is a result, not an exception.
  virtual std::vector<Measurement> measure(const Request& request) = 0;
  /// Traces one call of the first candidate. Throws TracingUnavailable.
  virtual Trace trace(const Request& request) = 0;

  /// For a user's kernel, as are the next three. A candidate's failure is a result, and so is the
  /// reference's.
  virtual CheckResult check(const CheckRequest& /*request*/) { return {}; }
  /// They run side by side.
  virtual std::vector<CheckResult> sanitize(const std::vector<SanitizerRequest>& requests) {
    return std::vector<CheckResult>(requests.size());
  }
  /// Changing integers that the user has fixed may crash the reference, so that is done only if asked for.
  virtual std::vector<Footprint> footprints(bool /*with_fixed_integers*/) { return {}; }
  virtual void use_heartbeat(const Heartbeat& /*heartbeat*/) {}

  virtual Instruments instruments() { return {}; }
  /// The counters of each distinct launch of the first candidate, whose data is on the GPU. Throws Failure if
  /// counting crashes or times out.
  virtual CounterReport count(const Request& /*request*/) { return {{}, instruments().why_no_counters}; }
  /// What the whole GPU uses for one call of the first candidate, from `sampling.budget_us` of calls.
  virtual std::optional<double> energy_j(const Request& /*request*/) { return {}; }

  /// Makes ready to run on real data, with no set-up. `constants` are the contents of its constant symbols.
  virtual void load(const Workload& workload, const Candidate& candidate, const Constants& constants) = 0;
  /// Runs what is loaded on one batch. Each input's items follow those of the one before, and so do each
  /// output's.
  virtual Bytes apply(std::span<const std::byte> inputs) = 0;
};

}  // namespace gtune
