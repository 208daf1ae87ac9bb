#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "profiler/analysis/program/phases.hpp"

namespace gtune {
namespace {

/// Autotuners time a candidate for less than this, or else for only a few launches. Triton takes 125 ms.
constexpr std::int64_t kLongestTrialNs = 500'000'000;
constexpr std::int64_t kManyRepeats = 8;

bool is_load_call(const EventLabel& label) {
  return label.activity == Activity::kApiCall && (label.name.find("ModuleLoad") != std::string::npos ||
                                                  label.name.find("LibraryLoad") != std::string::npos);
}

/// The first work of a segment.
struct Cut {
  std::size_t index = 0;
  bool after_load = false;
};

/// Triton's configurations share a name, so their registers and blocks tell most of them apart.
using KernelCode = std::tuple<std::uint32_t, int, std::int64_t>;

KernelCode code_of(const TraceEvent& kernel, const LinkedTrace& trace, const WorkNames& names) {
  const std::optional<LaunchShape>& launch = trace.trace().label_of(kernel).launch;
  return {names.of(kernel), launch ? launch->registers : 0, launch ? launch->threads() : 0};
}

/// A kernel is new by its code, or by its shape of launch if code was loaded since its last launch. Loads
/// after the last new kernel recur, and cut nothing.
std::vector<Cut> cuts_of(const LinkedTrace& trace, const WorkNames& names) {
  std::vector<bool> loads;
  std::ranges::transform(trace.trace().labels, std::back_inserter(loads), is_load_call);
  struct Process {
    std::vector<bool> seen_labels;
    std::map<KernelCode, std::int64_t> loads_at_last_launch;
    std::int64_t loads = 0;
    bool has_just_loaded = false;
  };
  std::vector<Process> processes(trace.trace().processes.size(), {std::vector<bool>(loads.size())});
  std::vector<Cut> cuts;
  std::size_t up_to_last_new = 0;
  for (const TraceEvent& event : trace.events()) {
    Process& process = processes[trace.process(event)];
    if (loads[event.label]) {
      ++process.loads;
      process.has_just_loaded = true;
    }
    if (trace.activity(event) != Activity::kKernel) continue;
    const auto [last, is_new_code] =
        process.loads_at_last_launch.try_emplace(code_of(event, trace, names), process.loads);
    const bool is_new = is_new_code || (!process.seen_labels[event.label] && last->second != process.loads);
    last->second = process.loads;
    process.seen_labels[event.label] = true;
    if (const bool loaded = std::exchange(process.has_just_loaded, false); loaded || is_new)
      cuts.push_back({trace.index_of(event), loaded});
    if (is_new) up_to_last_new = cuts.size();
  }
  cuts.resize(up_to_last_new);
  return cuts;
}

struct Tally {
  void add(const TraceEvent& work) {
    ++count;
    weight_ns += gtune::weight_ns(work);
  }

  std::int64_t count = 0;
  std::int64_t weight_ns = 0;
};

using KernelMix = std::map<KernelCode, Tally>;

/// Whether `mix` has many launches of the kernels that take nine tenths of the time of `other`.
bool repeats_nearly_all_of(const KernelMix& mix, const KernelMix& other) {
  std::int64_t total_ns = 0;
  std::int64_t repeated_ns = 0;
  for (const auto& [code, tally] : other) {
    total_ns += tally.weight_ns;
    if (const auto own = mix.find(code); own != mix.end() && own->second.count >= kManyRepeats)
      repeated_ns += tally.weight_ns;
  }
  return 10 * repeated_ns >= 9 * total_ns;
}

/// The work from one cut to the next.
struct Segment {
  std::span<const TraceEvent> events;
  Window span;               ///< Without a few copies at its end, which prepare the next segment.
  std::int64_t size_ns = 0;  ///< That span without its longest pause.
  bool borders_on_load = false;
  bool is_loop = false;
  bool mostly_repeats = false;  ///< Most of its work comes many times.

  [[nodiscard]] bool resembles_a_trial() const {
    return is_loop && (size_ns < kLongestTrialNs || !mostly_repeats);
  }
};

Segment segment_of(const LinkedTrace& trace, const WorkNames& names, std::span<const TraceEvent> events) {
  Segment segment{events, {events.front().start_ns, events.front().end_ns}};
  std::unordered_map<std::uint32_t, Tally> tallies;
  std::int64_t end_ns = segment.span.end_ns;
  std::int64_t longest_pause_ns = 0;
  std::int64_t copies_in_a_row = 0;
  for (const TraceEvent& work : events) {
    if (!is_stream_work(trace.activity(work))) continue;
    const bool is_kernel = trace.activity(work) == Activity::kKernel;
    Tally& tally = tallies[names.of(work)];
    tally.add(work);
    segment.is_loop = tally.count >= (is_kernel ? kFewestRepeats : kMoreThanInputs) || segment.is_loop;
    longest_pause_ns = std::max(longest_pause_ns, work.start_ns - end_ns);
    end_ns = std::max(end_ns, trace.finished_ns(work));
    copies_in_a_row = is_kernel ? 0 : copies_in_a_row + 1;
    if (!is_kernel && copies_in_a_row < kMoreThanInputs) continue;
    segment.span.end_ns = end_ns;
    segment.size_ns = segment.span.duration_ns() - longest_pause_ns;
  }
  std::int64_t balance_ns = 0;
  for (const auto& [name, tally] : tallies)
    balance_ns += tally.count >= kManyRepeats ? tally.weight_ns : -tally.weight_ns;
  segment.mostly_repeats = balance_ns > 0;
  return segment;
}

class WarmUpFinder {
 public:
  explicit WarmUpFinder(const LinkedTrace& trace) : trace_{trace}, names_{trace.trace()} {
    const std::vector<Cut> cuts = cuts_of(trace, names_);
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const Cut next = i + 1 < cuts.size() ? cuts[i + 1] : Cut{trace.events().size()};
      segments_.push_back(segment_of(
          trace, names_, std::span{trace.events()}.subspan(cuts[i].index, next.index - cuts[i].index)));
      segments_.back().borders_on_load = cuts[i].after_load || next.after_load;
    }
  }

  [[nodiscard]] WarmUp warm_up() const {
    const Segment* loop = last_sizeable_loop();
    if (loop == nullptr) return {};
    const std::span<const Segment> earlier{segments_.data(), loop};
    const std::int64_t begun_ns = first_pass_begun_ns(*loop);
    const std::vector<const Segment*> suspects = suspected_trials(earlier, *loop);
    const bool is_tuned = is_autotuning(suspects, *loop, begun_ns);

    WarmUp warm_up;
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      const Segment& segment = segments_[i];
      const std::int64_t next_ns = segments_[i + 1].span.start_ns;
      const bool is_trial =
          (is_tuned || segment.span.start_ns > begun_ns) && std::ranges::binary_search(suspects, &segment);
      if (is_trial || (is_tuned && !segment.is_loop))
        warm_up.autotuning.push_back({segment.span.start_ns, next_ns});
      warm_up.all.push_back(
          {is_trial || !segment.is_loop ? segment.span.start_ns : segment.span.end_ns, next_ns});
    }
    if (is_tuned) {
      const Window last_trial{loop->span.start_ns, end_of_last_trial_ns(*loop)};
      warm_up.autotuning.push_back(last_trial);
      warm_up.all.push_back(last_trial);
    }
    return {united(std::move(warm_up.autotuning)), united(std::move(warm_up.all))};
  }

 private:
  /// A few checks may follow the loop. The few launches of a slow autotuning candidate do not raise the
  /// loop's minimum size.
  [[nodiscard]] const Segment* last_sizeable_loop() const {
    std::int64_t largest_ns = 0;
    for (const Segment& segment : segments_) {
      if (segment.is_loop && (segment.mostly_repeats || !segment.borders_on_load))
        largest_ns = std::max(largest_ns, segment.size_ns);
    }
    const auto last = std::find_if(segments_.rbegin(), segments_.rend(), [&](const Segment& segment) {
      return segment.is_loop && 10 * segment.size_ns >= largest_ns;
    });
    return last == segments_.rend() ? nullptr : &*last;
  }

  /// When the program had launched the kernels that have a quarter of the loop's time.
  [[nodiscard]] std::int64_t first_pass_begun_ns(const Segment& loop) const {
    std::unordered_map<std::uint32_t, std::int64_t> unseen_ns;
    std::int64_t total_ns = 0;
    for_each_kernel(loop.events, [&](const TraceEvent& kernel) {
      unseen_ns[names_.of(kernel)] += weight_ns(kernel);
      total_ns += weight_ns(kernel);
    });
    std::int64_t seen_ns = 0;
    for (const TraceEvent& event : trace_.events()) {
      if (trace_.activity(event) == Activity::kKernel)
        seen_ns += std::exchange(unseen_ns[names_.of(event)], 0);
      if (4 * seen_ns >= total_ns) return event.start_ns;
    }
    return loop.span.start_ns;
  }

  [[nodiscard]] KernelMix mix_of(const Segment& segment) const {
    KernelMix mix;
    for_each_kernel(segment.events,
                    [&](const TraceEvent& kernel) { mix[code_of(kernel, trace_, names_)].add(kernel); });
    return mix;
  }

  /// In their order. A loop that meets a new kernel now and then is cut into segments that are all alike, and
  /// none is a trial. Nor is a segment that outweighs both the loop and all other suspects.
  [[nodiscard]] std::vector<const Segment*> suspected_trials(std::span<const Segment> earlier,
                                                             const Segment& loop) const {
    const KernelMix loop_mix = mix_of(loop);
    std::vector<const Segment*> suspects;
    std::int64_t sum_ns = 0;
    for (const Segment& segment : earlier) {
      if (!segment.resembles_a_trial()) continue;
      if (const KernelMix mix = mix_of(segment);
          repeats_nearly_all_of(mix, loop_mix) && repeats_nearly_all_of(loop_mix, mix))
        continue;
      suspects.push_back(&segment);
      sum_ns += segment.size_ns;
    }
    std::erase_if(suspects, [&](const Segment* suspect) {
      return 2 * suspect->size_ns > sum_ns && suspect->size_ns > loop.size_ns;
    });
    return suspects;
  }

  /// Autotuning abandons kernels, and the loop then runs a winner or follows code that was compiled for the
  /// trials. That distinguishes autotuning from a program that times a few kernels in sequence.
  [[nodiscard]] bool is_autotuning(const std::vector<const Segment*>& suspects, const Segment& loop,
                                   std::int64_t begun_ns) const {
    constexpr std::ptrdiff_t kFewestCompiledTrials = 3;
    if (suspects.size() < 2 || kernels_given_up_before(loop) < 2) return false;
    const auto compiled = std::ranges::count(suspects, true, &Segment::borders_on_load);
    return begun_ns < (compiled >= kFewestCompiledTrials ? loop.span.start_ns : suspects.back()->span.end_ns);
  }

  /// How many kernels, by name and shape, ran repeatedly before the loop and never again.
  [[nodiscard]] std::ptrdiff_t kernels_given_up_before(const Segment& loop) const {
    std::vector<std::int64_t> launches(trace_.trace().labels.size());
    for_each_kernel(trace_.events(), [&](const TraceEvent& kernel) {
      launches[kernel.label] = &kernel < loop.events.data() ? launches[kernel.label] + 1 : 0;
    });
    return std::ranges::count_if(launches, [](std::int64_t count) { return count > 1; });
  }

  /// The loop brings no new kernel if it runs only winners, so its segment begins with the last trial. That
  /// ends with the last launch of a kernel that then stays away for much longer than it ever did before.
  [[nodiscard]] std::int64_t end_of_last_trial_ns(const Segment& loop) const {
    struct Habit {
      const TraceEvent* last = nullptr;
      std::int64_t last_position = 0;
      std::int64_t longest_absence = 0;
    };
    std::unordered_map<std::uint32_t, Habit> habits;
    std::int64_t position = 0;
    for_each_kernel(loop.events, [&](const TraceEvent& kernel) {
      Habit& habit = habits[names_.of(kernel)];
      ++position;
      habit = {&kernel, position, std::max(habit.longest_absence, position - habit.last_position)};
    });
    std::int64_t end_ns = loop.span.start_ns;
    for (const auto& [name, habit] : habits) {
      if (position - habit.last_position > kManyRepeats * habit.longest_absence &&
          habit.last->end_ns - loop.span.start_ns < kLongestTrialNs) {
        end_ns = std::max(end_ns, habit.last->end_ns);
      }
    }
    return end_ns;
  }

  void for_each_kernel(std::span<const TraceEvent> events, const auto& visit) const {
    for (const TraceEvent& event : events) {
      if (trace_.activity(event) == Activity::kKernel) visit(event);
    }
  }

  const LinkedTrace& trace_;
  WorkNames names_;
  std::vector<Segment> segments_;
};

}  // namespace

WarmUp warm_up_of(const LinkedTrace& trace) { return WarmUpFinder{trace}.warm_up(); }

}  // namespace gtune
