#include "profiler/analysis/program/phases.hpp"

#include "profiler/analysis/call/round_trips.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>

namespace gtune {
namespace {

constexpr std::int64_t kShortestPauseNs = 50'000;
constexpr std::int64_t kLongPauseNs = 1'000'000;

struct Pause {
  Window idle;  ///< Without the calls of the copies on either side.
  const TraceEvent* next = nullptr;
  std::int64_t position = 0;   ///< How many kernels and copies of the window came before.
  std::int64_t length_ns = 0;  ///< Without the excluded time.
  bool starts_process = false;
  bool loads_kernel = false;  ///< A first launch loads its code, and often a library.
};

/// Returns how many kernels and copies start within `whole`, and are not excluded.
std::int64_t for_each_pause(const LinkedTrace& trace, Window whole, const Windows& excluded,
                            const std::function<void(const Pause&)>& visit) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> labels_seen;
  std::set<std::pair<std::uint32_t, std::string_view>> kernels_seen;
  std::set<std::uint32_t> processes_seen;
  std::int64_t idle_from_ns = whole.start_ns;
  std::int64_t position = 0;
  for (const TraceEvent& work : trace.events()) {
    if (work.start_ns >= whole.end_ns) break;
    if (!is_stream_work(trace.activity(work))) continue;
    Pause pause{{idle_from_ns, work.start_ns}, &work, position};
    idle_from_ns = std::max(idle_from_ns, trace.finished_ns(work));
    if (work.start_ns >= whole.start_ns && !starts_within(excluded, work)) ++position;
    const bool is_kernel = trace.activity(work) == Activity::kKernel;
    if (const std::uint32_t process = trace.process(work); labels_seen.emplace(process, work.label).second) {
      pause.starts_process = processes_seen.insert(process).second;
      pause.loads_kernel = is_kernel && kernels_seen.emplace(process, trace.name(work)).second;
    }
    if (const TraceEvent* call = trace.call_of(work); call != nullptr && !is_kernel)
      pause.idle.end_ns = std::min(pause.idle.end_ns, call->start_ns);
    if (pause.idle.duration_ns() < kShortestPauseNs) continue;
    pause.length_ns = pause.idle.duration_ns() - overlap_ns(excluded, pause.idle);
    if (pause.length_ns >= kShortestPauseNs) visit(pause);
  }
  return position;
}

/// The few pauses that are far longer than all others, in time order.
std::vector<Pause> outliers_among(std::vector<Pause> pauses) {
  constexpr std::size_t kFew = 32;
  std::ranges::sort(pauses, std::greater{}, &Pause::length_ns);
  std::size_t count = 0;
  for (std::size_t i = 0; i < std::min(pauses.size(), kFew); ++i) {
    if (i + 1 == pauses.size() || pauses[i].length_ns > 5 * pauses[i + 1].length_ns) {
      count = pauses[i].length_ns > kLongPauseNs ? i + 1 : count;
    }
  }
  pauses.resize(count);
  std::ranges::sort(pauses, {}, &Pause::position);
  return pauses;
}

/// `whole` without `holes`. The result is never empty.
Windows without(Window whole, const Windows& holes) {
  Windows rest;
  const auto clamped = [&](std::int64_t time_ns) {
    return std::clamp(time_ns, whole.start_ns, whole.end_ns);
  };
  for (const Window& hole : holes) {
    if (hole.end_ns < whole.start_ns || hole.start_ns > whole.end_ns) continue;
    rest.push_back({whole.start_ns, clamped(hole.start_ns)});
    whole.start_ns = clamped(hole.end_ns);
  }
  rest.push_back(whole);
  return rest;
}

/// A loop without the set-up among its first passes, the checks among its last, the wait for each kernel's
/// first launch, pauses that do not recur, and what is `excluded` already.
Windows steady_part(const LinkedTrace& trace, Window loop, const Windows& excluded) {
  Windows holes;
  std::vector<Pause> others;
  const std::int64_t count = for_each_pause(trace, loop, excluded, [&](const Pause& pause) {
    if (pause.starts_process || pause.loads_kernel) return holes.push_back(pause.idle);
    if (5 * pause.length_ns > kLongPauseNs) others.push_back(pause);
  });
  const std::vector<Pause> outliers = outliers_among(std::move(others));
  const auto is_early = [&](const Pause& pause) { return 10 * (pause.position + 1) <= count; };
  const auto is_late = [&](const Pause& pause) { return 10 * (count - pause.position) <= count; };
  // Pauses that stop within the first third of the passes would have come again by the end.
  const auto is_in_first_third = [&](const Pause& pause) { return 3 * (pause.position + 1) <= count; };
  const auto others_like = [&](const Pause& pause, std::int64_t factor) {
    return std::ranges::count_if(outliers, [&](const Pause& other) {
      const auto [shorter_ns, longer_ns] = std::minmax(pause.length_ns, other.length_ns);
      const bool at_edges = (is_early(pause) || is_late(pause)) && (is_early(other) || is_late(other));
      return &other != &pause && longer_ns < factor * shorter_ns && !at_edges &&
             !(is_in_first_third(pause) && is_in_first_third(other));
    });
  };
  // One recurs if another of about its length exists, or two of its order of magnitude.
  const auto recurs = [&](const Pause& pause) {
    return others_like(pause, 2) >= 1 || others_like(pause, 10) >= 2;
  };
  for (const Pause& pause : outliers) {
    if (recurs(pause)) continue;
    if (is_early(pause)) {
      loop.start_ns = pause.idle.end_ns;
    } else if (is_late(pause)) {
      loop.end_ns = std::min(loop.end_ns, pause.idle.start_ns);
    } else {
      holes.push_back(pause.idle);
    }
  }
  return without(loop, united(std::move(holes), excluded));
}

/// Each kernel's first launch, and the long pauses before the first kernel that matters.
Windows pauses_outside_a_loop(const LinkedTrace& trace, Window work) {
  const auto kernel_ns = [&](const TraceEvent& event) {
    return trace.activity(event) == Activity::kKernel ? event.duration_ns() : 0;
  };
  const std::int64_t longest_ns = kernel_ns(*std::ranges::max_element(trace.events(), {}, kernel_ns));
  const TraceEvent& first_that_matters = *std::ranges::find_if(
      trace.events(), [&](const TraceEvent& event) { return 10 * kernel_ns(event) >= longest_ns; });
  Windows holes;
  for_each_pause(trace, work, {}, [&](const Pause& pause) {
    if (pause.starts_process ||
        (pause.next <= &first_that_matters && pause.idle.duration_ns() > kLongPauseNs))
      return holes.push_back(pause.idle);
    const TraceEvent* launch = pause.loads_kernel ? trace.call_of(*pause.next) : nullptr;
    if (launch != nullptr && launch->start_ns + kShortestPauseNs <= pause.idle.end_ns)
      holes.push_back({std::max(pause.idle.start_ns, launch->start_ns), pause.idle.end_ns});
  });
  return holes;
}

/// Work that is alike: a kernel by its name, or a copy by its kind and rough size.
struct Series {
  bool is_kernel = false;
  std::int64_t count = 0;
  std::int64_t weight_ns = 0;
  const TraceEvent* first = nullptr;
  const TraceEvent* last = nullptr;
  /// From the first occurrence to the last, measured in accumulated GPU time so that pauses do not count.
  Window progress;
};

class PhaseFinder {
 public:
  explicit PhaseFinder(const LinkedTrace& trace)
      : trace_{trace}, names_{trace.trace()}, warm_up_{warm_up_of(trace)} {
    std::int64_t progress_ns = 0;
    for_each_work([&](const TraceEvent& work) {
      Series& series = series_[key_of(work)];
      if (series.count++ == 0) {
        series.is_kernel = trace_.activity(work) == Activity::kKernel;
        series.first = &work;
        series.progress.start_ns = progress_ns;
      }
      series.weight_ns += weight_ns(work);
      series.last = &work;
      progress_ns += weight_ns(work);
      series.progress.end_ns = progress_ns;
    });
  }

  [[nodiscard]] Phases phases() const {
    const Window life = trace_.trace().window;
    if (series_.empty()) return {.start_up = {life}};
    const std::optional<Window> loop = find_loop();
    const Window work = all_work();
    const Windows hashing = hashing_in(trace_.trace());
    const Windows outside_work =
        united(united(pauses_outside_a_loop(trace_, work), hashing), warm_up_.autotuning);
    Phases phases{.has_loop = loop.has_value(), .all_work = without(work, outside_work)};
    phases.steady = loop ? steady_part(trace_, *loop, united(warm_up_.all, hashing)) : phases.all_work;
    // What was taken for a loop lay wholly in the warm-up.
    if (duration_ns(phases.steady) == 0) phases = {.steady = phases.all_work, .all_work = phases.all_work};
    phases.autotuning_ns = duration_ns(warm_up_.autotuning);
    const std::int64_t end_ns = phases.steady.back().end_ns;
    phases.start_up = without({life.start_ns, end_ns}, phases.steady);
    phases.wind_down = {{end_ns, life.end_ns}};
    return phases;
  }

 private:
  template <class Visit>
  void for_each_work(const Visit& visit) const {
    for (const TraceEvent& event : trace_.events()) {
      if (is_stream_work(trace_.activity(event)) && !starts_within(warm_up_.autotuning, event)) visit(event);
    }
  }

  [[nodiscard]] std::uint64_t key_of(const TraceEvent& work) const {
    return std::uint64_t{names_.of(work)} << 8U | std::bit_width(static_cast<std::uint64_t>(work.bytes));
  }

  [[nodiscard]] std::pair<std::vector<const Series*>, std::int64_t> repeated_work(bool kernels,
                                                                                  std::int64_t fewest) const {
    std::vector<const Series*> repeated;
    std::int64_t sum_ns = 0;
    for (const auto& [key, series] : series_) {
      if (series.count < fewest || series.is_kernel != kernels) continue;
      repeated.push_back(&series);
      sum_ns += series.weight_ns;
    }
    return {repeated, sum_ns};
  }

  /// The repeated kernels that take 90% of the repeated kernels' time. Copies are used instead if they take
  /// far longer than the kernels.
  [[nodiscard]] std::vector<const Series*> mainstays() const {
    const auto kernels = repeated_work(true, kFewestRepeats);
    const auto copies = repeated_work(false, kMoreThanInputs);
    auto [repeated, left_ns] = copies.second > 10 * kernels.second ? copies : kernels;
    std::ranges::sort(repeated, std::greater{}, [](const Series* series) {
      return std::pair{series->weight_ns, series->first};
    });
    const std::int64_t minor_ns = left_ns / 10;
    std::size_t kept = 0;
    for (; left_ns > minor_ns; ++kept) left_ns -= repeated[kept]->weight_ns;
    // Many brief kernels can be a phase of their own.
    constexpr std::int64_t kMany = 1000;
    repeated.erase(std::remove_if(repeated.begin() + static_cast<std::ptrdiff_t>(kept), repeated.end(),
                                  [](const Series* series) { return series->count < kMany; }),
                   repeated.end());
    return repeated;
  }

  /// From the end of its first pass to the end of its last, so that it holds whole passes.
  [[nodiscard]] std::optional<Window> find_loop() const {
    const std::vector<const Series*> main = mainstays();
    if (main.empty()) return {};
    const Series* opening = std::ranges::min(main, {}, &Series::first);
    const Series* closing = std::ranges::max(main, {}, &Series::last);
    const Window core{opening->progress.start_ns, closing->progress.end_ns};

    std::int64_t passes = closing->count;
    std::int64_t outside_ns = 0;
    for (const auto& [key, series] : series_) {
      const std::int64_t shared_ns = overlap_ns({core}, series.progress);
      if (series.count >= kFewestRepeats && 2 * shared_ns >= core.duration_ns()) {
        passes = std::min(passes, series.count);
        if (series.last > closing->last) closing = &series;
      } else if (shared_ns == 0 || series.count < kFewestRepeats) {
        outside_ns += series.weight_ns;
      }
    }
    // A few quick rounds between one upload and one download are part of a single call.
    if (4 * (closing->last->end_ns - opening->first->start_ns) < outside_ns) return {};

    // If one phase follows another, the later phase does not affect where the earlier one starts.
    const bool closes_every_pass =
        std::ranges::all_of(main, [&](const Series* series) { return series->last > closing->first; });
    const TraceEvent* first_pass = opening->first;
    std::int64_t left = closes_every_pass ? closing->count / passes : 0;
    for_each_work([&](const TraceEvent& work) {
      if (left > 0 && key_of(work) == key_of(*closing->last) && --left == 0)
        first_pass = std::max(first_pass, &work);
    });
    const Window loop{trace_.finished_ns(*first_pass), end_of_all_up_to(*closing->last)};
    return loop.duration_ns() > 0 ? std::optional{loop} : std::nullopt;
  }

  /// Work in another stream may have started sooner and end later.
  [[nodiscard]] std::int64_t end_of_all_up_to(const TraceEvent& last) const {
    std::int64_t end_ns = 0;
    for (const auto& [key, series] : series_) {
      if (series.last <= &last) end_ns = std::max(end_ns, trace_.finished_ns(*series.last));
    }
    return end_ns;
  }

  [[nodiscard]] Window all_work() const {
    Window span{trace_.trace().window.end_ns, trace_.trace().window.start_ns};
    const bool only_fills = std::ranges::all_of(series_, [&](const auto& entry) {
      return trace_.activity(*entry.second.first) == Activity::kDeviceCopy;
    });
    for (const TraceEvent& event : trace_.events()) {
      const Activity activity = trace_.activity(event);
      if (!is_stream_work(activity) && activity != Activity::kMigrationUp &&
          activity != Activity::kMigrationDown)
        continue;
      span.end_ns = std::max(span.end_ns, trace_.finished_ns(event));
      // Buffers are cleared as they are allocated, which is part of starting up.
      if (activity == Activity::kDeviceCopy && !only_fills) continue;
      const TraceEvent* call = is_transfer(activity) ? trace_.call_of(event) : nullptr;
      span.start_ns = std::min(span.start_ns, call != nullptr ? call->start_ns : event.start_ns);
    }
    return span;
  }

  const LinkedTrace& trace_;
  WorkNames names_;
  WarmUp warm_up_;
  std::unordered_map<std::uint64_t, Series> series_;
};

}  // namespace

Phases phases_of(const LinkedTrace& trace) { return PhaseFinder{trace}.phases(); }

}  // namespace gtune
