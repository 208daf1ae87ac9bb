#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "db/merge.hpp"
#include "db/records/run.hpp"
#include "db/records/trace.hpp"
#include "db/records/trial_index.hpp"

namespace gtune {

class Connection;

/// Why a run looked at a trial, beyond searching.
enum class Role : std::uint8_t { kCandidate, kBaseline, kModeWinner, kWinner };
constexpr auto names_of(Role /*tag*/) { return names("candidate", "baseline", "mode-winner", "winner"); }

enum class RunKind : std::uint8_t { kSweep, kProfile };
constexpr auto names_of(RunKind /*tag*/) { return names("sweep", "profile"); }

struct StoredRun {
  RunId id{};
  RunKind kind = RunKind::kSweep;
  Run run;                ///< A profile's family and objective mean nothing.
  bool finished = false;  ///< False while it is under way, and after an interruption.
};

/// A trial that a run measured or reused.
struct RunTrial {
  DeviceInfo device;
  Trial trial;
  std::vector<Role> roles;
};

/// A run's claim that a trial should be the stored winner for its workload and kind of caller's memory.
struct Nomination {
  TrialId trial{};
  /// Hash of what makes two times comparable. A winner with another basis is out of date and is replaced.
  std::string basis;
  /// The run searched part of the space, so on the same basis its trial replaces only a slower one.
  bool partial = false;
};

/// The results database. Every call that writes is one committed transaction.
/// A file that is foreign, damaged or from a newer gtune is refused with an InputError and left untouched.
/// A Store serves one thread at a time and must not be used across a fork.
class Store {
 public:
  /// Creates the file and its folder if need be.
  static Store open_for_writing(const std::filesystem::path& file);
  /// Creates nothing, and leaves an older schema as it is. A missing file is an InputError.
  static Store open_for_reading(const std::filesystem::path& file);
  /// Starts empty, and leaves nothing behind.
  static Store in_memory();

  Store(Store&&) noexcept;
  Store& operator=(Store&&) noexcept;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  RunId begin_run(const Run& run);
  /// Updates the winners ahead of the run's end, so that an interruption does not lose them.
  void enter_winners(RunId run, const std::vector<Nomination>& nominations);
  /// Marks the run as finished, records the trials it used (reused ones too), and updates the winners.
  void finish_run(RunId run, const std::vector<std::pair<TrialId, Role>>& used,
                  const std::vector<Nomination>& nominations);
  /// The first of the unbroken series of unfinished runs of the same command and model that leads up to
  /// `run`, or `run` itself. Runs of other commands do not break the series.
  [[nodiscard]] RunId first_attempt(RunId run) const;
  /// Sweeps and profiles, oldest first.
  [[nodiscard]] std::vector<StoredRun> runs() const;
  /// In the order in which they were measured. An unfinished run has the trials that it measured, and no
  /// roles but `kWinner` for the winners that it entered and that still stand.
  [[nodiscard]] std::vector<RunTrial> run_trials(RunId run) const;
  /// Those roles alone, by trial. A trial that the run measured need not have any.
  [[nodiscard]] std::vector<std::pair<TrialId, Role>> roles(RunId run) const;

  /// The spec file from which each family was last swept.
  void save_spec_file(const std::string& family, const std::filesystem::path& file);
  [[nodiscard]] std::map<std::string, std::filesystem::path> spec_files() const;

  /// Measured peaks belong to a model, driver and host; saving replaces what was there.
  void save_limits(const DeviceInfo& device, const Limits& limits);
  [[nodiscard]] std::optional<Limits> limits(const DeviceInfo& device) const;

  /// `device` need not be the run's: a GPU sweep also measures the CPU. A failure withdraws the winners that
  /// it refutes.
  TrialId add_trial(RunId run, const DeviceInfo& device, const Trial& trial);
  /// Stores all of the trials or none, and gives each its new id.
  void add_trials(RunId run, const DeviceInfo& device, const std::vector<Trial*>& trials);
  /// `failure` is a stored trial with the verdict of a later check. Every trial that ran the same code on the
  /// same workload gets that verdict, and none of them stays a winner.
  void overturn(const DeviceTrial& failure);
  /// Withdraws the workload's winners of every kind on this device's model.
  void withdraw_winners(const DeviceInfo& device, const Workload& workload);
  void save_verification(TrialId trial, const Verification& verification);
  /// The trials for which `is_failure` holds, in the order in which they were measured.
  [[nodiscard]] std::vector<DeviceTrial> failures(const std::optional<std::string>& family) const;
  /// The latest trial with this key that was measured in run `since` or later.
  [[nodiscard]] std::optional<Trial> find_trial(const std::string& key, RunId since = {}) const;
  [[nodiscard]] std::optional<DeviceTrial> trial(TrialId id) const;
  /// The run that measured the trial.
  [[nodiscard]] RunId run_of(TrialId id) const;

  void save_trace(TrialId trial, const Trace& trace, const TimeBreakdown& breakdown);
  [[nodiscard]] std::optional<Trace> trace(TrialId trial) const;
  [[nodiscard]] std::optional<TimeBreakdown> split(TrialId trial) const;

  /// Saving replaces what was there.
  void save_counters(TrialId trial, const CounterReport& report);
  [[nodiscard]] std::optional<CounterReport> counters(TrialId trial) const;
  /// In joules, for one call on the whole batch. Saving replaces what was there.
  void save_energy(TrialId trial, double joules);
  [[nodiscard]] std::optional<double> energy(TrialId trial) const;

  /// Stores a finished run. Throws std::invalid_argument if an index in the trace points at nothing.
  RunId save_profile(const Run& run, const Profile& profile, const TimeBreakdown& steady);
  /// Absent unless the run is a profile.
  [[nodiscard]] std::optional<Profile> profile(RunId run) const;
  [[nodiscard]] std::optional<TimeBreakdown> steady_split(RunId run) const;

  /// Throws InputError for damaged pages, as opening for writing does.
  void check() const;
  /// See merge_rows. All or nothing.
  Merged merge(const Store& source);

  /// In a stable order: by family, device, size, settings, precision, batch and caller's memory. A place
  /// that has no winner of the preferred kind gets that of the nearest kind.
  [[nodiscard]] std::vector<Winner> winners(const std::optional<std::string>& family = {},
                                            WinnerKind preferred = {}) const;
  /// The basis of the nomination that made this trial a winner.
  [[nodiscard]] std::optional<std::string> basis_of_winner(TrialId trial) const;
  [[nodiscard]] std::vector<Winner> winners_of_kind(const std::string& family, WinnerKind kind) const;
  /// In the order in which they were measured.
  [[nodiscard]] std::vector<DeviceTrial> trials(const std::string& family) const;
  /// Adds the trials of the index's family that it lacks. An index of another database is begun again.
  void update(TrialIndex& index) const;
  /// The ids of the trials that each finished sweep of the family used, measured or not, in order.
  [[nodiscard]] std::map<RunId, std::vector<TrialId>> trials_by_run(const std::string& family) const;

 private:
  explicit Store(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
  std::map<RunId, std::chrono::steady_clock::time_point> begun_;
};

}  // namespace gtune
