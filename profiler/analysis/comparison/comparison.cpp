#include "profiler/analysis/comparison/comparison.hpp"

#include <cmath>
#include <map>
#include <set>

#include "common/symbol_names.hpp"

namespace gtune {
namespace {

constexpr double kSignificance = 0.05;
/// A time that results from a subtraction can be 0 or less, but a ratio needs positive times.
constexpr double kShortestTimeUs = 1e-3;
/// Clocks and sizes that lie this close count as equal.
constexpr double kAlikeWithin = 0.03;

bool are_apart(double a, double b) { return std::abs(a - b) > kAlikeWithin * std::min(a, b); }

/// With the p-value not yet corrected.
void test_samples(SortedSamples a, SortedSamples b, NoiseSource noise, Difference& difference) {
  difference.noise_us = run_to_run_us(std::min(difference.a_us, difference.b_us), noise);
  if (a.empty() || b.empty()) return;
  difference.p_value = rank_test(a, b);
  difference.interval = ratio_interval(a, b);
  if (!difference.interval) return;
  // The ratio of the medians is not the interval's own estimate, and may lie just outside it.
  difference.interval->low = std::min(difference.interval->low, difference.ratio());
  difference.interval->high = std::max(difference.interval->high, difference.ratio());
}

void give_verdict(Difference& difference) {
  const bool slower = difference.b_us > difference.a_us;
  const bool beyond_noise = std::abs(difference.b_us - difference.a_us) > difference.noise_us;
  const bool significant = difference.p_value.value_or(1) < kSignificance && difference.interval &&
                           (slower ? difference.interval->low > 1 : difference.interval->high < 1);
  if (significant && beyond_noise) difference.change = slower ? Change::kSlower : Change::kFaster;
  if (significant != beyond_noise)
    difference.caveats.insert(difference.caveats.begin(),
                              significant ? Caveat::kWithinNoise : Caveat::kUnproven);
}

template <class Row>
void give_verdicts(std::vector<Row>& rows) {
  std::vector<double> p_values;
  for (const Row& row : rows) {
    if (row.difference.p_value) p_values.push_back(*row.difference.p_value);
  }
  p_values = holm_corrected(p_values);
  auto corrected = p_values.begin();
  for (Row& row : rows) {
    if (row.difference.p_value) row.difference.p_value = *corrected++;
    if (std::ranges::count(row.difference.caveats, Caveat::kByTotal) == 0) give_verdict(row.difference);
  }
}

std::vector<double> sorted_samples(const Timing& timing) {
  std::vector<double> samples;
  for (const double sample : timing.samples_us) {
    if (std::isfinite(sample)) samples.push_back(std::max(sample, kShortestTimeUs));
  }
  std::ranges::sort(samples);
  return samples;
}

/// A winners file has no ids, so this goes by what was measured.
bool is_same_trial(const Trial& a, const Trial& b) {
  const Timing& first = a.result.timing;
  const Timing& second = b.result.timing;
  return a.key == b.key && a.measured_at == b.measured_at && a.config == b.config &&
         first.samples_us == second.samples_us && first.median_us == second.median_us;
}

std::vector<Caveat> differing_conditions(const Winner& a, const Winner& b) {
  const Conditions& first = a.trial.result.conditions;
  const Conditions& second = b.trial.result.conditions;
  const bool one_model = a.device.name == b.device.name;
  std::vector<Caveat> caveats;
  if (a.trial.config != b.trial.config) caveats.push_back(Caveat::kConfigDiffers);
  if (a.trial.cache != b.trial.cache) caveats.push_back(Caveat::kCacheDiffers);
  if (first.throttling.value_or("") != second.throttling.value_or(""))
    caveats.push_back(Caveat::kThrottlingDiffers);
  if (one_model && first.sm_clock_mhz && second.sm_clock_mhz &&
      are_apart(*first.sm_clock_mhz, *second.sm_clock_mhz)) {
    caveats.push_back(Caveat::kClocksDiffer);
  }
  if (a.device.kind == DeviceKind::kGpu && b.device.kind == DeviceKind::kGpu &&
      noise_between(a, b.device) == NoiseSource::kAnyHostOfItsType) {
    caveats.push_back(a.device.host != b.device.host ? Caveat::kHostDiffers : Caveat::kMachineMayDiffer);
  }
  return caveats;
}

Difference difference_of(const Winner& a, const Winner& b) {
  const Timing& first = a.trial.result.timing;
  const Timing& second = b.trial.result.timing;
  Difference difference{std::max(first.median_us, kShortestTimeUs),
                        std::max(second.median_us, kShortestTimeUs)};
  if (is_same_trial(a.trial, b.trial)) {
    difference.caveats = {Caveat::kSameTrial};
    return difference;
  }
  // A difference between two machines is real, and is often what the user wants to measure.
  const NoiseSource noise = std::max(noise_on_one_machine(a), noise_on_one_machine(b));
  test_samples(sorted_samples(first), sorted_samples(second), noise, difference);
  difference.caveats = differing_conditions(a, b);
  return difference;
}

/// For each model of `a` that has one, its counterpart in `b`.
std::map<Model, Model> facing_models(const std::vector<Winner>& a, const std::vector<Winner>& b) {
  const auto models_of = [](const std::vector<Winner>& winners, std::optional<DeviceKind> kind) {
    std::set<Model> models;
    for (const Winner& winner : winners) {
      if (!kind || winner.device.kind == *kind) models.insert(model_key(winner.device));
    }
    return models;
  };
  std::map<Model, Model> facing;
  for (const std::optional<DeviceKind> kind :
       {std::optional<DeviceKind>{}, {DeviceKind::kGpu}, {DeviceKind::kCpu}}) {
    const std::set<Model> first = models_of(a, kind);
    const std::set<Model> second = models_of(b, kind);
    if (first.size() == 1 && second.size() == 1) facing.emplace(*first.begin(), *second.begin());
    for (const Model& model : first) {
      if (second.contains(model)) facing.emplace(model, model);
    }
  }
  return facing;
}

bool is_gpu_work(Activity activity) {
  return activity == Activity::kKernel || activity == Activity::kUpload || activity == Activity::kDownload ||
         activity == Activity::kDeviceCopy || activity == Activity::kMigrationUp ||
         activity == Activity::kMigrationDown;
}

Difference difference_of_totals(double a_us, double b_us, double noise_us) {
  Difference difference{.a_us = a_us, .b_us = b_us, .noise_us = noise_us};
  if (std::abs(b_us - a_us) > noise_us) difference.change = b_us > a_us ? Change::kSlower : Change::kFaster;
  return difference;
}

Difference difference_of(const EventGroup& a, const EventGroup& b) {
  const auto count = [](const EventGroup& group) { return static_cast<double>(group.durations_us.size()); };
  const bool on_gpu = a.activity == Activity::kKernel || a.activity == Activity::kDeviceCopy;
  const NoiseSource noise = on_gpu ? NoiseSource::kGpu : NoiseSource::kHost;
  std::vector<Caveat> caveats;
  if (a.name != b.name) caveats.push_back(Caveat::kTemplateDiffers);
  if (a.launches != b.launches) caveats.push_back(Caveat::kLaunchDiffers);
  if (are_apart(static_cast<double>(a.bytes) / count(a), static_cast<double>(b.bytes) / count(b)))
    caveats.push_back(Caveat::kSizeDiffers);

  Difference difference{median_of_sorted(a.durations_us), median_of_sorted(b.durations_us)};
  if (are_apart(count(a), count(b)) && !caveats.empty()) {
    // The work is divided differently, so single launches or copies cannot be compared.
    const auto noise_of = [&](const EventGroup& group) {
      return count(group) * run_to_run_us(group.total_us / count(group), noise);
    };
    difference =
        difference_of_totals(std::max(a.total_us, kShortestTimeUs), std::max(b.total_us, kShortestTimeUs),
                             std::max(noise_of(a), noise_of(b)));
    caveats.push_back(Caveat::kByTotal);
  } else {
    test_samples(a.durations_us, b.durations_us, noise, difference);
    if (are_apart(count(a), count(b))) caveats.push_back(Caveat::kCountDiffers);
  }
  difference.caveats = std::move(caveats);
  return difference;
}

/// A missing counterpart is null.
std::vector<EventRow> paired_groups(const std::vector<EventGroup>& a, const std::vector<EventGroup>& b) {
  std::map<std::pair<Activity, std::string_view>, EventRow> by_name;
  for (const EventGroup& group : a) by_name[{group.activity, group.name}].a = &group;
  for (const EventGroup& group : b) by_name[{group.activity, group.name}].b = &group;
  std::vector<EventRow> pairs;
  std::map<std::string, std::vector<EventRow>> lone_by_template;
  for (const auto& [key, pair] : by_name) {
    const bool is_lone_kernel = key.first == Activity::kKernel && (pair.a == nullptr || pair.b == nullptr);
    (is_lone_kernel ? lone_by_template[short_name(key.second, 0)] : pairs).push_back(pair);
  }
  for (const auto& [bare_name, lone] : lone_by_template) {
    if (bare_name.ends_with('>') && lone.size() == 2 && (lone[0].a == nullptr) != (lone[1].a == nullptr)) {
      pairs.push_back(lone[0].a == nullptr ? EventRow{lone[1].a, lone[0].b} : EventRow{lone[0].a, lone[1].b});
    } else {
      pairs.insert(pairs.end(), lone.begin(), lone.end());
    }
  }
  return pairs;
}

}  // namespace

WinnerComparison compare_winners(const std::vector<Winner>& a, const std::vector<Winner>& b) {
  const auto place = [](const Model& model, const Trial& trial) {
    return std::tuple{model, to_text(trial.workload), caller_memory(memory_mode(trial.config))};
  };
  std::map<std::tuple<Model, std::string, CallerMemory>, const Winner*> unpaired;
  for (const Winner& winner : b) unpaired.emplace(place(model_key(winner.device), winner.trial), &winner);
  const std::map<Model, Model> facing = facing_models(a, b);

  WinnerComparison comparison;
  for (const Winner& winner : a) {
    const auto model = facing.find(model_key(winner.device));
    const auto other =
        model == facing.end() ? unpaired.end() : unpaired.find(place(model->second, winner.trial));
    if (other == unpaired.end()) {
      comparison.only_in_a.push_back(winner);
      continue;
    }
    comparison.rows.push_back({winner, *other->second, difference_of(winner, *other->second)});
    unpaired.erase(other);
  }
  for (const Winner& winner : b) {
    if (unpaired.contains(place(model_key(winner.device), winner.trial)))
      comparison.only_in_b.push_back(winner);
  }
  give_verdicts(comparison.rows);
  return comparison;
}

std::vector<EventGroup> event_groups(const Trace& trace, const Windows& steady) {
  std::map<std::pair<Activity, std::string>, EventGroup> by_name;
  std::vector<EventGroup*> of_label(trace.labels.size());
  for (const TraceEvent& event : trace.events) {
    const EventLabel& label = trace.label_of(event);
    if (!is_gpu_work(label.activity)) continue;
    EventGroup*& group = of_label[event.label];
    if (group == nullptr) {
      group = &by_name.try_emplace({label.activity, label.name}, EventGroup{label.activity, label.name})
                   .first->second;
      if (label.launch) group->launches.push_back(*label.launch);
    }
    const double duration_us = static_cast<double>(event.duration_ns()) / 1e3;
    group->durations_us.push_back(std::max(duration_us, kShortestTimeUs));
    group->total_us += duration_us;
    group->bytes += event.bytes;
    group->in_steady_state = group->in_steady_state || starts_within(steady, event);
  }
  std::vector<EventGroup> groups;
  for (auto& [name, group] : by_name) {
    std::ranges::sort(group.durations_us);
    std::ranges::sort(group.launches);
    group.launches.erase(std::unique(group.launches.begin(), group.launches.end()), group.launches.end());
    groups.push_back(std::move(group));
  }
  return groups;
}

EventComparison compare_events(const std::vector<EventGroup>& a, const std::vector<EventGroup>& b) {
  std::vector<EventRow> heaviest_first = paired_groups(a, b);
  std::ranges::stable_sort(heaviest_first, std::greater{}, [](const EventRow& pair) {
    return std::max(pair.a == nullptr ? 0 : pair.a->total_us, pair.b == nullptr ? 0 : pair.b->total_us);
  });

  EventComparison comparison;
  const auto is_steady = [](const EventGroup* group) { return group != nullptr && group->in_steady_state; };
  for (const EventRow& pair : heaviest_first) {
    if (!is_steady(pair.a) && !is_steady(pair.b)) {
      if (pair.a != nullptr) comparison.set_up_in_a.push_back(pair.a);
      if (pair.b != nullptr) comparison.set_up_in_b.push_back(pair.b);
    } else if (pair.b == nullptr) {
      comparison.only_in_a.push_back(pair.a);
    } else if (pair.a == nullptr) {
      comparison.only_in_b.push_back(pair.b);
    } else {
      comparison.rows.push_back({pair.a, pair.b, difference_of(*pair.a, *pair.b)});
    }
  }
  give_verdicts(comparison.rows);
  return comparison;
}

std::optional<Difference> compare_steady_states(const TimeBreakdown& a, const TimeBreakdown& b) {
  if (a.total_us <= 0 || b.total_us <= 0) return std::nullopt;
  const TimeBreakdown& shorter = a.total_us < b.total_us ? a : b;
  return difference_of_totals(a.total_us, b.total_us,
                              run_to_run_us(shorter.compute_us, NoiseSource::kGpu) +
                                  run_to_run_us(shorter.total_us - shorter.compute_us, NoiseSource::kHost));
}

}  // namespace gtune
