#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"
#include "db/records/trial_index.hpp"

namespace gtune {

class Connection;

/// The role of a trial in a run, in addition to the search.
enum class Role : std::uint8_t { kCandidate, kBaseline, kModeWinner, kWinner };
constexpr auto names_of(Role /*tag*/) { return names("candidate", "baseline", "mode-winner", "winner"); }

enum class RunKind : std::uint8_t { kSweep, kProfile };
constexpr auto names_of(RunKind /*tag*/) { return names("sweep", "profile"); }

struct StoredRun {
  RunId id{};
  RunKind kind = RunKind::kSweep;
  Run run;                ///< For a profile, the family and the objective are unused.
  bool finished = false;  ///< False while the run is in progress, and after an interruption.
};

/// A trial that a run measured or reused.
struct RunTrial {
  DeviceInfo device;
  Trial trial;
  std::vector<Role> roles;
};

/// A run's proposal that a trial become the stored winner for its workload and kind of caller memory.
struct Nomination {
  TrialId trial{};
  /// A hash of everything that makes two times comparable. A winner with a different basis is out of date and
  /// is replaced.
  std::string basis;
  /// The run searched part of the space, so its trial replaces a winner with the same basis only if that
  /// winner is slower.
  bool partial = false;
};

struct Merged {
  /// The number of trials in the source. The count of failed trials is also for the source.
  std::int64_t trials = 0;
  std::int64_t failed = 0;
  std::int64_t added = 0;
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
  /// Opens an empty database that is never written to disk.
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
  /// Returns the first of the consecutive unfinished runs with the same command and model that precede `run`,
  /// or `run` itself if there are none. Runs of other commands in between are ignored.
  [[nodiscard]] RunId first_attempt(RunId run) const;
  /// Sweeps and profiles, oldest first.
  [[nodiscard]] std::vector<StoredRun> runs() const;
  /// Returns the trials in the order in which they were measured. An unfinished run has only the trials that
  /// it measured. Its only role is `kWinner`, for the winners that it stored and that have not been replaced.
  [[nodiscard]] std::vector<RunTrial> run_trials(RunId run) const;
  /// Returns only the roles, by trial. A trial that the run measured may have no role.
  [[nodiscard]] std::vector<std::pair<TrialId, Role>> roles(RunId run) const;

  /// The user's file from which each family was last swept.
  void save_user_file(const std::string& family, const std::filesystem::path& file);
  [[nodiscard]] std::map<std::string, std::filesystem::path> user_files() const;

  /// Measured peaks belong to a model, driver and host. Saving replaces the stored peaks.
  void save_peaks(const DeviceInfo& device, const Peaks& peaks);
  [[nodiscard]] std::optional<Peaks> peaks(const DeviceInfo& device) const;

  /// `device` need not be the run's device, because a GPU sweep also measures the CPU. A failed trial
  /// withdraws the winners that it invalidates.
  TrialId add_trial(RunId run, const DeviceInfo& device, const Trial& trial);
  /// Stores all of the trials or none, and gives each its new id.
  void add_trials(RunId run, const DeviceInfo& device, const std::vector<Trial*>& trials);
  /// `failure` is a stored trial that a later check has failed. Every trial that ran the same code on the
  /// same workload gets the same status, and none of them stays a winner.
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

  /// Saving replaces the stored counters.
  void save_counters(TrialId trial, const CounterReport& report);
  [[nodiscard]] std::optional<CounterReport> counters(TrialId trial) const;
  /// In joules, for one call on the whole batch. Saving replaces the stored value.
  void save_energy(TrialId trial, double joules);
  [[nodiscard]] std::optional<double> energy(TrialId trial) const;

  /// Stores a finished run. Throws std::invalid_argument if an index in the trace is out of range.
  RunId save_profile(const Run& run, const Profile& profile, const TimeBreakdown& steady);
  /// Absent unless the run is a profile.
  [[nodiscard]] std::optional<Profile> profile(RunId run) const;
  [[nodiscard]] std::optional<TimeBreakdown> steady_split(RunId run) const;

  /// Throws InputError for damaged pages, as opening for writing does.
  void check() const;
  /// Atomically adds every row that this database lacks. Merging the same files again, or in another order,
  /// gives the same trials and winners, but users' files with the same name are numbered in order of arrival.
  Merged merge(const Store& source);

  /// Returns winners in a stable order: by family, device, size, settings, precision, batch and caller
  /// memory. A combination that has no winner of the preferred kind gets the winner of the nearest kind.
  [[nodiscard]] std::vector<Winner> winners(const std::optional<std::string>& family = {},
                                            WinnerKind preferred = {}) const;
  /// The basis of the nomination that made this trial a winner.
  [[nodiscard]] std::optional<std::string> basis_of_winner(TrialId trial) const;
  [[nodiscard]] std::vector<Winner> winners_of_kind(const std::string& family, WinnerKind kind) const;
  /// In the order in which they were measured.
  [[nodiscard]] std::vector<DeviceTrial> trials(const std::string& family) const;
  /// Adds the trials of the index's family that the index lacks. An index of another database is rebuilt.
  void update(TrialIndex& index) const;
  /// The ids of the trials that each finished sweep of the family used, measured or not, in order.
  [[nodiscard]] std::map<RunId, std::vector<TrialId>> trials_by_run(const std::string& family) const;

 private:
  explicit Store(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
  std::map<RunId, std::chrono::steady_clock::time_point> begun_;
};

}  // namespace gtune
