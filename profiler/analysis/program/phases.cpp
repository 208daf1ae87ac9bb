#include "profiler/analysis/program/phases.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <unordered_map>

#include "profiler/analysis/call/round_trips.hpp"
#include "profiler/analysis/program/start_up.hpp"

namespace gtune {
namespace {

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
