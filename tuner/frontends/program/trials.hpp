// Measures versions of a program against the original, and stores them as trials.
#pragma once

#include <deque>

#include "db/store.hpp"
#include "tuner/frontends/program/knob_search.hpp"
#include "tuner/frontends/program/result_check.hpp"
#include "tuner/sweep/options.hpp"

namespace gtune::program {

/// What a version did in all command lines together.
struct Outcome {
  Measurement result;               ///< Without its timing.
  std::vector<double> commands_us;  ///< The kernel time of each.
  KernelRuns kernels;
  std::set<std::size_t> passed_commands;
  bool may_pass_later = false;  ///< A busy machine may cause a timeout, and the user may edit their check.

  [[nodiscard]] bool is_ok() const { return result.status == Status::kOk; }
  [[nodiscard]] double kernel_us() const;
};

/// The runs of the original, and the measuring of other versions against them.
class ProgramMeter {
 public:
  /// Runs the original several times. Throws InputError if it cannot serve as the right answer.
  ProgramMeter(Workbench& bench, DeviceInfo gpu, std::size_t jobs);

  [[nodiscard]] const Outcome& original() const { return original_; }
  [[nodiscard]] const SurveyedRun& first_run(std::size_t command) const {
    return originals_.at(command).front();
  }
  [[nodiscard]] const ResultCheck& check_of(std::size_t command) const { return checks_.at(command); }
  [[nodiscard]] bool has_scatter() const;
  [[nodiscard]] bool is_serial() const { return request_.is_serial; }
  [[nodiscard]] const DeviceInfo& gpu() const { return gpu_; }
  /// For a run of any command line that has the machine to itself.
  [[nodiscard]] Seconds time_limit() const { return Seconds{10 + 5 * longest_s_}; }
  [[nodiscard]] std::size_t runs_at_once() const { return runs_at_once_; }
  void stop_overlapping() { runs_at_once_ = 1; }

  /// Builds and runs as many at once as there is room for. `on_outcome` gets the position of each version.
  void measure(const std::vector<Version>& versions,
               const std::function<void(std::size_t, Outcome)>& on_outcome);
  /// Runs every command line in a copy that is built. Hold the GPU's lock.
  Outcome measure_alone(std::size_t copy);
  /// Saves the downloads.
  [[nodiscard]] SurveyedRun run_alone(std::size_t copy, std::size_t command) const;

 private:
  void run_original(std::size_t command);
  void make_check(std::size_t command);
  [[nodiscard]] SurveyedRun run(std::size_t copy, std::size_t command, std::size_t at_once) const;
  void run_all(const std::vector<std::size_t>& copies, std::vector<Outcome>& outcomes, std::size_t at_once);
  void add_run(Outcome& outcome, const SurveyedRun& run, std::size_t command) const;

  Workbench& bench_;
  DeviceInfo gpu_;
  SurveyRequest request_;
  std::size_t jobs_;
  std::size_t runs_at_once_;
  std::deque<std::deque<SurveyedRun>> originals_;  ///< For each command line.
  std::vector<ResultCheck> checks_;
  Outcome original_;
  double longest_s_ = 0;
};

/// One run of `gtune tune` in the database.
class TrialLog {
 public:
  /// `basis` is a hash of everything that the times depend on, apart from the edits.
  TrialLog(Store& store, const Run& run, Workload workload, std::vector<Knob> knobs, std::string basis,
           bool is_fresh);

  [[nodiscard]] RunId run() const { return run_; }
  [[nodiscard]] std::int64_t trials() const { return std::ssize(searched_); }
  [[nodiscard]] std::int64_t failed() const { return failed_; }
  [[nodiscard]] std::int64_t reused() const { return reused_; }

  /// What an earlier run stored for this version. It lacks the kernels' arguments.
  std::optional<Outcome> reuse(const Version& version);
  void add(const Changes& changes, const Version& version, const Outcome& outcome);
  /// `samples_us` are the kernel times of several runs.
  TrialId add_final(const Changes& changes, const Outcome& outcome, std::vector<double> samples_us);
  void finish(TrialId baseline, TrialId winner);

 private:
  [[nodiscard]] std::string key_of(const Version& version) const;
  [[nodiscard]] Trial trial_of(const Changes& changes, const Outcome& outcome,
                               std::vector<double> samples_us) const;

  Store& store_;
  DeviceInfo gpu_;
  Workload workload_;
  std::vector<Knob> knobs_;
  std::string basis_;
  RunId run_;
  RunId reuse_since_;
  std::vector<TrialId> searched_;
  std::int64_t failed_ = 0;
  std::int64_t reused_ = 0;
};

}  // namespace gtune::program
