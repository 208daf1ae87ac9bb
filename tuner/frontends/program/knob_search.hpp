// Chooses which changes to try. Every trial costs a build and a run, so it learns the effect of each value
// alone, and then tries the combinations that those effects favour.
#pragma once

#include "tuner/frontends/program/knobs.hpp"

namespace gtune::program {

struct KernelTimes {
  double total_us = 0;
  std::vector<double> kernels_us;  ///< Of each kernel of the Tunables.
};

/// A kernel's own knobs change only its own time, so one trial tries values for all kernels at once.
/// Constants may reach any kernel, so they are tried without other changes, and the best ones are the base
/// for the rest. The same times give the same proposals.
class KnobSearch {
 public:
  KnobSearch(std::vector<Knob> knobs, const KernelTimes& original);

  /// At most `count` trials that have not been proposed. Report all of them before the next call.
  std::vector<Changes> propose(std::size_t count);
  /// The best finalist without each of its changes in turn, as far as that is untried.
  std::vector<Changes> propose_simpler(std::size_t count);
  /// Replaces the original's times by some that were measured as the trials are. Call it before `report`.
  void set_original(const KernelTimes& original);
  [[nodiscard]] double original_us() const { return original_us_; }
  /// A failure has no times.
  void report(const Changes& changes, const std::optional<KernelTimes>& times);
  /// Leaves the knob as it is written from now on.
  void forbid(const std::string& knob) { forbidden_.insert(knob); }

  struct Finalist {
    Changes changes;
    double expected_us = 0;
  };
  /// The best first. A change must save a share of the time that grows with the lines that it takes.
  [[nodiscard]] std::vector<Finalist> finalists() const;

  [[nodiscard]] Changes constants_in(const Changes& changes) const { return part_of(changes, kConstants); }

 private:
  /// The knobs of one kernel, or the constants.
  using Group = std::size_t;
  static constexpr Group kConstants = -1;
  /// The times of one group under one set of constants. A failure's is infinite.
  using Measured = std::map<Changes, double>;
  using Choice = std::pair<std::string, Value>;

  [[nodiscard]] static Group group_of(const Knob& knob);
  [[nodiscard]] Changes part_of(const Changes& changes, Group group) const;
  [[nodiscard]] bool is_allowed(const Changes& changes) const;
  [[nodiscard]] double penalty_us(const Changes& changes) const;
  [[nodiscard]] Changes best_of(const Measured& measured, bool with_penalty) const;
  [[nodiscard]] double expected_share(const Changes& changes) const;
  [[nodiscard]] std::vector<Changes> single_changes(Group group) const;
  [[nodiscard]] std::vector<Changes> combinations(Group group, const Measured& measured) const;
  [[nodiscard]] std::vector<Changes> neighbours(Group group, const Changes& centre) const;
  [[nodiscard]] std::vector<Changes> untried(Group group, const Changes& base) const;

  std::vector<Knob> knobs_;
  double original_us_ = 0;
  std::size_t kernel_count_;
  std::map<std::pair<Changes, Group>, Measured> measured_;  ///< By the constants and the group.
  std::map<Choice, double> shares_;  ///< The time with each value alone, as a share of that without it.
  std::map<Changes, double> passed_us_;
  std::set<Changes> proposed_;
  std::vector<Changes> to_retry_;  ///< The parts of a failed trial that changed several kernels.
  std::set<std::string> forbidden_;
};

}  // namespace gtune::program
