#include "profiler/analysis/program/start_up.hpp"

#include <algorithm>
#include <set>
#include <string_view>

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

}  // namespace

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

}  // namespace gtune
