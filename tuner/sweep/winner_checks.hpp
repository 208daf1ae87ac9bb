#pragma once

#include "db/records/run.hpp"
#include "tuner/frontends/user_family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

class TrialRunner;

/// What a configuration of a user's kernel must pass before it may win. A fault that skips work makes the
/// fastest kernel, so the search selects for whatever the check before each timing misses.
///
/// Each method takes a trial of the search that has passed on the GPU's memory. If a check fails, the trial
/// gets that verdict, here and in the store. What has passed is stored with it, and not done again.
class WinnerChecks {
 public:
  WinnerChecks(TrialRunner& runner, const UserFamily& family);

  /// Takes note of every trial that the sweep measures or reuses.
  void note(const Trial& trial);

  bool passes_further_data(Trial& kernel);
  /// Also under compute-sanitizer. It then finds out at which other sizes it is right.
  bool passes_all(Trial& kernel);
  /// Whether `passes_all` has been asked about it in this sweep.
  [[nodiscard]] bool is_settled(const Trial& kernel) const;

  /// What is known of a configuration that has passed all, and of the default's sizes.
  [[nodiscard]] Verification verification_of(const Trial& winner) const;

  /// Why no result can be trusted: some configuration writes what the default, which gives the answer, leaves
  /// out.
  [[nodiscard]] std::optional<std::string> dispute(const Workload& workload) const;

 private:
  /// The batch makes no difference to a check.
  using Key = std::pair<std::string, Config>;
  static Key key_of(Workload workload, const Config& config);

  Verification& known_of(const Trial& kernel);
  [[nodiscard]] Candidate candidate_of(const Trial& kernel) const;
  bool fail(Trial& kernel, Status status, std::string reason);
  bool passes_sanitizer(Trial& kernel);
  void check_sizes(const Trial& kernel);

  TrialRunner& runner_;
  const UserFamily& family_;
  /// Of this code on this GPU model, in this sweep or in one that it may reuse.
  std::vector<Trial> failures_;
  /// The default configuration's trial for each workload, if it passed.
  std::map<std::string, Trial> defaults_;
  std::map<Key, Verification> known_;
  std::set<Key> settled_;
  /// The kinds of data that a workload cannot take.
  std::set<std::pair<std::string, DataKind>> without_answer_;
};

}  // namespace gtune
