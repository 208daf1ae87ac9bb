#include "profiler/analysis/program/phases.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace gtune {
namespace {

constexpr std::int64_t kFewestRepeats = 3;

/// Work that is alike: a kernel by its name, or a copy by its kind and rough size.
struct Series {
  bool is_kernel = false;
  std::int64_t count = 0;
  std::int64_t weight_ns = 0;
  const ProgramEvent* first = nullptr;
  const ProgramEvent* last = nullptr;
  /// From its first to its last, in the time that all work has taken so far, which no pause distorts.
  Window progress;
};

class PhaseFinder {
 public:
  explicit PhaseFinder(const LinkedTrace& trace) : trace_{trace} {
    std::unordered_map<std::string_view, std::uint32_t> ids;
    for (const EventLabel& label : trace.trace().labels)
      name_ids_.push_back(
          is_stream_work(label.activity) ? ids.try_emplace(label.name, ids.size()).first->second : 0);
    std::int64_t progress_ns = 0;
    for_each_work([&](const ProgramEvent& work) {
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
    const Window whole = loop ? *loop : all_work();
    Phases phases{.start_up = {{life.start_ns, whole.start_ns}},
                  .wind_down = {{whole.end_ns, life.end_ns}},
                  .has_loop = loop.has_value()};
    std::int64_t from_ns = whole.start_ns;
    for (const Window& pause : one_off_pauses(whole, phases.has_loop)) {
      phases.steady.push_back({from_ns, pause.start_ns});
      phases.start_up.push_back(pause);
      from_ns = pause.end_ns;
    }
    phases.steady.push_back({from_ns, whole.end_ns});
    return phases;
  }

 private:
  template <class Visit>
  void for_each_work(const Visit& visit) const {
    for (const ProgramEvent& event : trace_.events()) {
      if (is_stream_work(trace_.activity(event))) visit(event);
    }
  }

  [[nodiscard]] std::uint64_t key_of(const ProgramEvent& work) const {
    return std::uint64_t{name_ids_[work.label]} << 8U |
           std::bit_width(static_cast<std::uint64_t>(work.bytes));
  }

  /// Short work counts for what it takes to launch it.
  static std::int64_t weight_ns(const ProgramEvent& work) { return work.duration_ns() + 5000; }

  /// The repeated kernels that have nine tenths of their time; in a program with no kernel, such copies.
  [[nodiscard]] std::vector<const Series*> mainstays() const {
    const bool has_kernels =
        std::ranges::any_of(series_, [](const auto& entry) { return entry.second.is_kernel; });
    std::vector<const Series*> repeated;
    std::int64_t left_ns = 0;
    for (const auto& [key, series] : series_) {
      if (series.count < kFewestRepeats || series.is_kernel != has_kernels) continue;
      repeated.push_back(&series);
      left_ns += series.weight_ns;
    }
    std::ranges::sort(repeated, std::greater{}, [](const Series* series) {
      return std::pair{series->weight_ns, series->first};
    });
    const std::int64_t minor_ns = left_ns / 10;
    std::size_t kept = 0;
    for (; left_ns > minor_ns; ++kept) left_ns -= repeated[kept]->weight_ns;
    repeated.resize(kept);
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

    // Where one phase follows another, the last has no say in where the first starts.
    const bool closes_every_pass =
        std::ranges::all_of(main, [&](const Series* series) { return series->last > closing->first; });
    const ProgramEvent* first_pass = opening->first;
    std::int64_t left = closes_every_pass ? closing->count / passes : 0;
    for_each_work([&](const ProgramEvent& work) {
      if (left > 0 && key_of(work) == key_of(*closing->last) && --left == 0)
        first_pass = std::max(first_pass, &work);
    });
    const Window loop{trace_.finished_ns(*first_pass), end_of_all_up_to(*closing->last)};
    return loop.duration_ns() > 0 ? std::optional{loop} : std::nullopt;
  }

  /// Work in another stream may have started sooner and end later.
  [[nodiscard]] std::int64_t end_of_all_up_to(const ProgramEvent& last) const {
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
    for (const ProgramEvent& event : trace_.events()) {
      const Activity activity = trace_.activity(event);
      if (!is_stream_work(activity) && activity != Activity::kMigrationUp &&
          activity != Activity::kMigrationDown)
        continue;
      span.end_ns = std::max(span.end_ns, trace_.finished_ns(event));
      // Buffers are cleared as they are allocated, which is part of starting up.
      if (activity == Activity::kDeviceCopy && !only_fills) continue;
      const ProgramEvent* call = crosses_link(activity) ? trace_.call_of(event) : nullptr;
      span.start_ns = std::min(span.start_ns, call != nullptr ? call->start_ns : event.start_ns);
    }
    return span;
  }

  /// A kernel's first launch loads its code, and often a library.
  [[nodiscard]] Windows one_off_pauses(Window whole, bool has_loop) const {
    constexpr std::int64_t kShortestNs = 50'000;
    Windows pauses;
    Windows longest(kFewestRepeats);
    std::unordered_set<std::uint64_t> launched;
    std::vector<bool> started(trace_.trace().processes.size());
    std::int64_t idle_from_ns = whole.start_ns;
    for_each_work([&](const ProgramEvent& work) {
      Window gap{idle_from_ns, std::min(work.start_ns, whole.end_ns)};
      idle_from_ns = std::max(idle_from_ns, trace_.finished_ns(work));
      const std::uint32_t process = trace_.process(work);
      const bool is_kernel = trace_.activity(work) == Activity::kKernel;
      const bool is_first =
          is_kernel && launched.insert(std::uint64_t{process} << 32U | name_ids_[work.label]).second;
      const bool starts_process = !started[process];
      started[process] = true;
      if (const ProgramEvent* call = trace_.call_of(work)) {
        if (!is_kernel) gap.end_ns = std::min(gap.end_ns, call->start_ns);
        if (!has_loop && !starts_process) gap.start_ns = std::max(gap.start_ns, call->start_ns);
      }
      if (is_first || starts_process) {
        if (gap.duration_ns() >= kShortestNs) pauses.push_back(gap);
      } else if (has_loop && gap.duration_ns() > longest.back().duration_ns()) {
        longest.back() = gap;
        std::ranges::sort(longest, std::greater{}, &Window::duration_ns);
      }
    });
    // What happens only once or twice, and dwarfs every other pause, is no part of the loop.
    constexpr std::int64_t kLongPauseNs = 1'000'000;
    for (const Window& gap : longest) {
      if (gap.duration_ns() > std::max(kLongPauseNs, 5 * longest.back().duration_ns())) pauses.push_back(gap);
    }
    std::ranges::sort(pauses, {}, &Window::start_ns);
    return pauses;
  }

  const LinkedTrace& trace_;
  std::vector<std::uint32_t> name_ids_;  ///< By label: a kernel has one for each shape of launch.
  std::unordered_map<std::uint64_t, Series> series_;
};

}  // namespace

Phases phases_of(const LinkedTrace& trace) { return PhaseFinder{trace}.phases(); }

}  // namespace gtune
