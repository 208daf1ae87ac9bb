#include "profiler/analysis/program/heavy_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/analysis/kernel_findings.hpp"

namespace gtune {
namespace {

/// The launches of one kernel, in one shape, in the steady state.
struct HeavyKernel {
  std::uint32_t label = 0;
  std::uint32_t gpu = 0;
  KernelTime time;
  double exposed_us = 0;
  std::vector<float> times_us;
  Location where;
};

std::vector<HeavyKernel> heavy_kernels_of(const CallFacts& facts, const Windows& steady) {
  constexpr std::size_t kMost = 8;
  constexpr double kLeastShare = 0.03;
  const LinkedTrace& trace = facts.trace;
  const Windows faults = faults_of(trace.trace());
  // The time of a kernel that waits for its pages says nothing about the kernel.
  const auto counts = [&](const TraceEvent& event) {
    return trace.activity(event) == Activity::kKernel && starts_within(steady, event) &&
           !meets(faults, event);
  };
  const std::vector<KernelTime> times = kernel_times(trace, counts);
  std::vector<std::uint32_t> shapes;
  double divided_us = 0;
  for (std::uint32_t label = 0; label < times.size(); ++label) {
    if (times[label].summed_us > 0) shapes.push_back(label);
    divided_us += times[label].divided_us();
  }
  // GPUs that work at the same time share the time too.
  const double exposure = std::min(1.0, (facts.attribution[Cause::kCompute].exposed_us +
                                         facts.attribution[Cause::kConversion].exposed_us) /
                                            divided_us);
  // A kernel's heaviest shape also stands for those that are too light to be judged alone.
  std::ranges::stable_sort(shapes, std::greater{},
                           [&](std::uint32_t label) { return times[label].divided_us(); });
  const double least_us = kLeastShare * divided_us * exposure;
  std::vector<HeavyKernel> kernels;
  std::map<std::string_view, std::size_t> heaviest;
  for (const std::uint32_t label : shapes) {
    const auto [known, is_new] = heaviest.try_emplace(trace.trace().labels[label].name, kernels.size());
    const bool stands_alone = is_new || times[label].divided_us() * exposure >= least_us;
    HeavyKernel& kernel = stands_alone ? kernels.emplace_back(HeavyKernel{label}) : kernels[known->second];
    kernel.time += times[label];
    kernel.exposed_us = kernel.time.divided_us() * exposure;
  }
  std::erase_if(kernels, [&](const HeavyKernel& kernel) { return !(kernel.exposed_us >= least_us); });
  std::ranges::stable_sort(kernels, std::greater{}, &HeavyKernel::exposed_us);
  kernels.resize(std::min(kernels.size(), kMost));

  for (const TraceEvent& event : trace.events()) {
    const auto kernel = std::ranges::find(kernels, event.label, &HeavyKernel::label);
    if (kernel == kernels.end() || !counts(event)) continue;
    kernel->gpu = trace.trace().lanes[event.lane].gpu.value_or(0);
    kernel->times_us.push_back(static_cast<float>(in_us(event.duration_ns())));
    const TraceEvent* call = trace.call_of(event);
    kernel->where.note({&event, call, call != nullptr ? call->start_ns : 0}, event.duration_ns());
  }
  return kernels;
}

KernelFacts facts_of(HeavyKernel& kernel, const EventLabel& label, const CounterReport* report) {
  const auto middle = kernel.times_us.begin() + std::ssize(kernel.times_us) / 2;
  std::ranges::nth_element(kernel.times_us, middle);
  KernelFacts facts{.name = label.name, .time_us = *middle, .launch = label.launch};
  if (report == nullptr) return facts;
  for (const KernelCounters& counted : report->kernels) {
    if (counted.name == label.name && counted.launch == label.launch) facts.counters = counted.values;
  }
  return facts;
}

std::string without_counters(const std::set<FindingId>& ids, const std::vector<std::string>& kernels,
                             const CounterReport* counters) {
  std::vector<std::string_view> names;
  for (const FindingId id : ids) names.push_back(name(id));
  std::string remedy = "They need hardware counters: add --counters.";
  if (counters != nullptr)
    remedy = counters->unavailable.empty() ? "The GPU did not provide the counters that they need."
                                           : "They need hardware counters: " + counters->unavailable;
  return fmt::format("{}, for {}. {}", fmt::join(names, ", "), fmt::join(kernels, ", "), remedy);
}

/// To let kernels overlap, CUPTI adds code to each block. On an H100 that took up to 70 ns of a block's life.
std::optional<std::string> doubt_about(const KernelFacts& kernel, const DeviceInfo& gpu) {
  constexpr double kUsPerBlock = 0.07;
  constexpr double kNotable = 0.04;
  const std::optional<Occupancy> occupancy = kernel.launch ? occupancy_of(*kernel.launch, gpu) : std::nullopt;
  if (!occupancy || gpu.processors <= 0) return {};
  const std::int64_t full_waves = kernel.launch->blocks() / occupancy->blocks / gpu.processors;
  const double added = kUsPerBlock * static_cast<double>(full_waves) / kernel.time_us;
  if (added < kNotable) return {};
  return fmt::format(
      "The blocks of {} are so short that tracing may add {} to its time. Use --serial to avoid that.",
      short_name(kernel.name), format_share(added));
}

bool has_children(const EventLabel& kernel, const Trace& trace) {
  const std::string children = std::string{kChildrenOf} + kernel.name;
  return std::ranges::count(trace.labels, children, &EventLabel::name) > 0;
}

/// Copies that kernels now hide become the bottleneck once the kernels are faster.
double least_total_us(const TimeBreakdown& steady) {
  return std::max(steady.upload_busy_us.value_or(0), steady.download_busy_us.value_or(0));
}

std::optional<std::string> note_on_overlap(const HeavyKernel& kernel, const EventLabel& label) {
  const double shared = 1 - kernel.time.alone_us / kernel.time.summed_us;
  if (shared < 0.5) return {};
  return fmt::format(
      "{} runs side by side with other launches for {} of its time. Its speedups count only the time that "
      "this overlap does not hide.",
      short_name(label.name), format_share(shared));
}

}  // namespace

KernelToCount kernel_to_count(const Trace& trace, std::uint32_t label) {
  const EventLabel& kernel = trace.labels.at(label);
  std::vector<std::int64_t> launches(trace.processes.size());
  std::int64_t longest_ns = 0;
  for (const TraceEvent& event : trace.events) {
    if (event.label != label) continue;
    ++launches[trace.lanes[event.lane].process];
    longest_ns = std::max(longest_ns, event.duration_ns());
  }
  const auto code = trace.code.find(kernel.name);
  return {kernel.name, kernel.launch.value_or(LaunchShape{}), std::ranges::max(launches), in_us(longest_ns),
          code != trace.code.end() && has_source_lines(code->second)};
}

double add_kernel_findings(const CallFacts& facts, const Windows& steady, const std::vector<Peaks>& peaks,
                           const CounterReport* counters, ProgramAnalysis& analysis) {
  const Trace& trace = facts.trace.trace();
  double at_limit_us = 0;
  std::set<FindingId> undecided;
  std::vector<std::string> undecided_kernels;
  for (HeavyKernel& kernel : heavy_kernels_of(facts, steady)) {
    const EventLabel& label = trace.labels[kernel.label];
    if (label.name.starts_with(kChildrenOf)) {
      analysis.steady.unjudged.push_back(
          fmt::format("the {}. Work that is launched on the GPU is timed only as a whole. Launch it from the "
                      "host to have it judged.",
                      short_name(label.name)));
      continue;
    }
    if (label.name.starts_with(kGraphFrom)) {
      analysis.steady.unjudged.push_back(
          fmt::format("the {}. While kernels run one at a time, a graph is timed only as a whole.",
                      short_name(label.name)));
      continue;
    }
    analysis.heavy_kernels.push_back(kernel_to_count(trace, kernel.label));
    const KernelFacts known = facts_of(kernel, label, counters);
    if (const std::vector<FindingId> ids = undecidable(known); !ids.empty()) {
      undecided.insert(ids.begin(), ids.end());
      const std::string name = short_name(label.name);
      if (std::ranges::count(undecided_kernels, name) == 0) undecided_kernels.push_back(name);
    }
    if (const auto doubt = doubt_about(known, trace.gpus.at(kernel.gpu).device))
      analysis.notes.push_back(*doubt);
    if (const auto note = note_on_overlap(kernel, label);
        note && std::ranges::count(analysis.notes, *note) == 0)
      analysis.notes.push_back(*note);
    const bool is_parent = has_children(label, trace);
    const Place place = kernel.where.place(facts.trace, true);
    for (Finding& finding : kernel_findings(known, trace.gpus.at(kernel.gpu).device, peaks.at(kernel.gpu))) {
      // A parent's children use what it leaves idle.
      if (is_parent && needs_idle_resources(finding.id)) continue;
      const double saved_us = kernel.time.saved_us(finding.id, finding.after_us / finding.before_us) *
                              kernel.exposed_us / kernel.time.divided_us();
      finding.before_us = facts.attribution.total_us;
      finding.after_us = std::max(finding.before_us - saved_us,
                                  std::min(finding.before_us, least_total_us(*analysis.steady.breakdown)));
      finding.evidence.push_back(
          {"its share of the time", kernel.exposed_us / finding.before_us, Unit::kFraction});
      finding.place = place;
      if (finding.id == FindingId::kAtLimit) at_limit_us += kernel.exposed_us;
      if (finding.id == FindingId::kAtLimit || finding.speedup() >= kLeastSpeedup)
        analysis.steady.findings.push_back(std::move(finding));
    }
  }
  if (!undecided.empty())
    analysis.steady.unjudged.push_back(without_counters(undecided, undecided_kernels, counters));
  return at_limit_us;
}

}  // namespace gtune
