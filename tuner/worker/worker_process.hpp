#pragma once

#include "common/child.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// A device in a separate process. A GPU fault leaves a CUDA process unusable, and a running kernel cannot be
/// stopped. So after a fault or a timeout the process is killed, and the next call starts and sets up a new
/// one.
class WorkerProcess final : public Device {
 public:
  explicit WorkerProcess(Command worker) : worker_{std::move(worker)} {}

  void wake() override;
  DeviceInfo describe() override;
  Peaks measure_peaks(const Code& probes) override;
  void prepare(const Setup& setup, std::span<const std::byte> input) override;
  std::vector<Measurement> measure(const Request& request) override;
  CheckResult check(const CheckRequest& request) override;
  std::vector<CheckResult> sanitize(const std::vector<SanitizerRequest>& requests) override;
  std::vector<Footprint> footprints(bool with_fixed_integers) override;
  Trace trace(const Request& request) override;
  Instruments instruments() override;
  CounterReport count(const Request& request) override;
  std::optional<double> energy_j(const Request& request) override;
  void load(const Workload& workload, const Candidate& candidate, const Constants& constants) override;
  Bytes apply(std::span<const std::byte> inputs) override;

 private:
  std::string call(std::initializer_list<std::string_view> message, std::optional<Seconds> timeout = {});
  void ensure_prepared();
  /// Throws InputError if a user's reference fails.
  void prepare_unless_failed();

  Command worker_;
  std::unique_ptr<Child> process_;
  std::optional<Seconds> reference_timeout_;  ///< For a user's kernel.
  std::string setup_;
  std::string input_;
  bool prepared_ = false;
  /// The last value that the worker reported during the latest call.
  Running running_ = Running::kCandidate;
  /// Kept, so that a failed set-up is not repeated for every candidate.
  std::optional<Measurement> setup_failure_;
};

}  // namespace gtune
