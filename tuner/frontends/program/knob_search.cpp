#include "tuner/frontends/program/knob_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gtune::program {
namespace {

constexpr double kFailed = std::numeric_limits<double>::infinity();
/// An untried value ranks just before one that is known to change nothing.
constexpr double kUntriedShare = 0.995;
/// A smaller effect may be noise.
constexpr double kClearShare = 0.985;

/// The share of the program's kernel time that a change must save.
double least_saving(KnobKind kind) {
  const bool takes_lines = kind == KnobKind::kBlock || kind == KnobKind::kCoarsen || kind == KnobKind::kFixed;
  return takes_lines ? 0.015 : 0.007;
}

Changes merged(Changes changes, const Changes& more) {
  changes.insert(more.begin(), more.end());
  return changes;
}

}  // namespace

KnobSearch::KnobSearch(std::vector<Knob> knobs, const KernelTimes& original)
    : knobs_{std::move(knobs)}, kernel_count_{original.kernels_us.size()} {
  set_original(original);
}

void KnobSearch::set_original(const KernelTimes& original) {
  original_us_ = original.total_us;
  measured_.clear();
  report({}, original);
}

KnobSearch::Group KnobSearch::group_of(const Knob& knob) {
  return knob.kind == KnobKind::kConstant ? kConstants : knob.subject;
}

Changes KnobSearch::part_of(const Changes& changes, Group group) const {
  Changes part;
  for (const Knob& knob : knobs_) {
    if (group_of(knob) == group && changes.contains(knob.name)) part[knob.name] = changes.at(knob.name);
  }
  return part;
}

bool KnobSearch::is_allowed(const Changes& changes) const {
  return std::ranges::none_of(forbidden_, [&](const std::string& knob) { return changes.contains(knob); });
}

double KnobSearch::penalty_us(const Changes& changes) const {
  double share = 0;
  for (const Knob& knob : knobs_) share += changes.contains(knob.name) ? least_saving(knob.kind) : 0;
  return share * original_us_;
}

Changes KnobSearch::best_of(const Measured& measured, bool with_penalty) const {
  const auto cost = [&](const Measured::value_type& one) {
    return !is_allowed(one.first) ? kFailed : one.second + penalty_us(one.first) * (with_penalty ? 1 : 0.2);
  };
  return std::ranges::min_element(measured, {}, cost)->first;
}

double KnobSearch::expected_share(const Changes& changes) const {
  double share = 1;
  for (const auto& choice : changes) share *= shares_.contains(choice) ? shares_.at(choice) : kUntriedShare;
  return share;
}

void KnobSearch::report(const Changes& changes, const std::optional<KernelTimes>& times) {
  const Changes base = constants_in(changes);
  const auto note = [&](Measured& measured, const Changes& part, double time_us) {
    measured.emplace(part, time_us);
    if (part.size() == 1) shares_[*part.begin()] = time_us / measured.at({});
  };
  if (times) passed_us_[changes] = times->total_us;
  if (base == changes) note(measured_[{{}, kConstants}], base, times ? times->total_us : kFailed);
  for (Group kernel = 0; kernel < kernel_count_; ++kernel) {
    const Changes part = part_of(changes, kernel);
    if (times && (!part.empty() || base == changes)) {
      note(measured_[{base, kernel}], part, times->kernels_us.at(kernel));
    } else if (!times && !part.empty()) {
      // Among several changed kernels, the one at fault is not known.
      merged(base, part) == changes ? note(measured_[{base, kernel}], part, kFailed)
                                    : to_retry_.push_back(merged(base, part));
    }
  }
}

/// The first value of every knob comes before the second value of any, but the user's own all come first.
std::vector<Changes> KnobSearch::single_changes(Group group) const {
  std::multimap<std::size_t, Changes> by_rank;
  for (const Knob& knob : knobs_) {
    for (std::size_t i = 0; group_of(knob) == group && i < knob.values.size(); ++i)
      by_rank.emplace(knob.is_from_user ? 0 : i + 1, Changes{{knob.name, knob.values[i]}});
  }
  std::vector<Changes> singles;
  for (const auto& [rank, single] : by_rank) singles.push_back(single);
  return singles;
}

/// The likeliest other value of every knob comes before the second likeliest of any, because knobs often help
/// only together.
std::vector<Changes> KnobSearch::neighbours(Group group, const Changes& centre) const {
  std::multimap<std::pair<std::size_t, double>, Changes> ranked;
  for (const Knob& knob : knobs_) {
    if (group_of(knob) != group) continue;
    Changes without = centre;
    if (without.erase(knob.name) > 0) ranked.emplace(std::pair{0, expected_share(without)}, without);
    std::multimap<double, Changes> others;
    for (const Value& value : knob.values) {
      const Changes with = merged(without, {{knob.name, value}});
      if (with != centre) others.emplace(expected_share(with), with);
    }
    constexpr double kHopelessShare = 1.25;
    for (std::size_t rank = 0; const auto& [share, with] : others) {
      if (share < kHopelessShare * expected_share(centre)) ranked.emplace(std::pair{rank++, share}, with);
    }
  }
  std::vector<Changes> all;
  for (const auto& [rank, changes] : ranked) all.push_back(changes);
  return all;
}

/// Those around the best so far, and around the best value of every knob, in turn.
std::vector<Changes> KnobSearch::combinations(Group group, const Measured& measured) const {
  Changes best = best_of(measured, false);
  // Under new constants, the search starts from what was best under the source's own.
  if (measured.size() == 1) best = best_of(measured_.at({{}, group}), false);
  Changes all_best;
  for (const Changes& single : single_changes(group)) {
    const auto& [name, value] = *single.begin();
    const double to_beat =
        all_best.contains(name) ? expected_share({{name, all_best.at(name)}}) : kClearShare;
    if (is_allowed(single) && expected_share(single) < to_beat) all_best[name] = value;
  }
  std::vector<Changes> list{best, all_best};
  const std::vector<Changes> first = neighbours(group, best);
  const std::vector<Changes> second = measured.contains(all_best) ? first : neighbours(group, all_best);
  for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    if (i < first.size()) list.push_back(first[i]);
    if (i < second.size()) list.push_back(second[i]);
  }
  return list;
}

std::vector<Changes> KnobSearch::untried(Group group, const Changes& base) const {
  const Measured& measured = measured_.at({base, group});
  std::vector<Changes> list;
  for (const Changes& changes : proposed_.empty() ? single_changes(group) : combinations(group, measured)) {
    const Changes whole = merged(base, changes);
    if (is_allowed(changes) && !measured.contains(changes) && std::isfinite(expected_share(changes)) &&
        !proposed_.contains(whole) &&
        std::ranges::count(to_retry_, whole) + std::ranges::count(list, changes) == 0)
      list.push_back(changes);
  }
  return list;
}

std::vector<Changes> KnobSearch::propose(std::size_t count) {
  const Measured& of_bases = measured_.at({{}, kConstants});
  Changes base = best_of(of_bases, true);
  // Under new constants, the kernels' knobs are learnt anew, which a doubtful saving does not repay.
  if (of_bases.at(base) > kClearShare * kClearShare * original_us_) base.clear();
  std::vector<Changes> of_kernels;
  for (Group kernel = 0; kernel < kernel_count_; ++kernel) {
    const std::vector<Changes> own = untried(kernel, base);
    of_kernels.resize(std::max(of_kernels.size(), own.size()), base);
    for (std::size_t i = 0; i < own.size(); ++i) of_kernels[i] = merged(of_kernels[i], own[i]);
  }
  std::vector<Changes> of_constants = untried(kConstants, {});
  const bool constants_help = proposed_.empty() || !base.empty();
  const std::size_t room = count - std::min(count, of_kernels.size() + to_retry_.size());
  const std::size_t own_values = proposed_.empty() ? count_own_values(knobs_) : 0;
  const std::size_t quota = own_values + (count - std::min(count, own_values)) / (constants_help ? 3 : 8);
  of_constants.resize(std::min(of_constants.size(), std::max(room, quota)));

  std::vector<Changes> round;
  for (const std::vector<Changes>* list : {&of_constants, &to_retry_, &of_kernels}) {
    for (const Changes& changes : *list) {
      if (round.size() < count && is_allowed(changes) && proposed_.insert(changes).second)
        round.push_back(changes);
    }
  }
  to_retry_.clear();
  return round;
}

std::vector<Changes> KnobSearch::propose_simpler(std::size_t count) {
  const Changes best = finalists().front().changes;
  std::vector<Changes> round;
  for (const Knob& knob : knobs_) {
    Changes simpler = best;
    if (simpler.erase(knob.name) == 0 || simpler.empty() || round.size() == count) continue;
    const Changes base = constants_in(simpler);
    const Group group = group_of(knob);
    const bool is_known =
        group != kConstants && measured_.at({base, group}).contains(part_of(simpler, group));
    if (!is_known && (base == simpler || passed_us_.contains(base)) && proposed_.insert(simpler).second)
      round.push_back(simpler);
  }
  return round;
}

std::vector<KnobSearch::Finalist> KnobSearch::finalists() const {
  std::map<Changes, double> expected_us = passed_us_;
  // The best values of all kernels may never have run together.
  for (auto [changes, total_us] : measured_.at({{}, kConstants})) {
    Changes whole = changes;
    for (Group kernel = 0; kernel < kernel_count_ && std::isfinite(total_us); ++kernel) {
      const Measured& measured = measured_.at({changes, kernel});
      const Changes best = best_of(measured, true);
      whole = merged(whole, best);
      total_us += measured.at(best) - measured.at({});
    }
    expected_us[whole] = total_us;
  }
  std::vector<Finalist> all;
  for (const auto& [changes, time_us] : expected_us) {
    if (is_allowed(changes) && std::isfinite(time_us)) all.push_back({changes, time_us});
  }
  std::ranges::stable_sort(all, {},
                           [&](const Finalist& one) { return one.expected_us + penalty_us(one.changes); });
  return all;
}

}  // namespace gtune::program
