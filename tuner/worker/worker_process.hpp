// Both ends of the channel between gtune and a worker.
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

/// Answers a WorkerProcess's calls until it disconnects.
void serve(Device& device, const Channel& parent);

/// The worker's main. The arguments are `cpu`, or a Purpose and the GPU's number.
int run_worker(const Families& families, std::span<char*> argv);

// A user's kernel is also run under compute-sanitizer. A worker supervises the tool, so that the tool and the
// second worker inside it end when gtune ends.

/// The first argument of the supervising worker and of the inner worker. The GPU's number follows.
inline constexpr std::string_view kSupervisingWorker = "sanitize";
inline constexpr std::string_view kSanitizedWorker = "sanitized";
/// What the inner worker prints when its kernels have ended.
inline constexpr std::string_view kSanitizedRunEnded = "gtune-worker: the kernels have ended";

/// `worker` starts an ordinary worker for the GPU.
std::vector<CheckResult> run_sanitizer(const Command& worker, Setup setup,
                                       const std::vector<SanitizerRequest>& requests);

/// The main function of the supervising worker.
void supervise_sanitizer(const Channel& parent);

}  // namespace gtune
