#include "profiler/analysis/program/heavy_kernels.hpp"

#include <algorithm>
#include <map>

namespace gtune {
const KernelCounters* counters_for(const EventLabel& label, const CounterReport* report) {
  if (report == nullptr) return nullptr;
  const auto counted = std::ranges::find_if(report->kernels, [&](const KernelCounters& kernel) {
    return kernel.name == label.name && kernel.launch == label.launch;
  });
  return counted == report->kernels.end() ? nullptr : &*counted;
}

std::vector<HeavyKernel> heavy_kernels_of(const CallFacts& facts, const Windows& steady,
                                          const CounterReport* counters) {
  constexpr std::size_t kMostHeavy = 8;
  constexpr std::size_t kMostJudged = 64;
  constexpr double kLeastShare = 0.03;  // Of the kernels' time.
  constexpr double kLeastShareOfShape = 0.05;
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
    const bool stands_alone =
        is_new || times[label].divided_us() * exposure >= kLeastShareOfShape * facts.attribution.total_us ||
        counters_for(trace.trace().labels[label], counters) != nullptr;
    HeavyKernel& kernel = stands_alone ? kernels.emplace_back(HeavyKernel{label}) : kernels[known->second];
    kernel.time += times[label];
    kernel.exposed_us = kernel.time.divided_us() * exposure;
  }
  std::ranges::stable_sort(kernels, std::greater{}, &HeavyKernel::exposed_us);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    kernels[i].is_heavy = (i < kMostHeavy && kernels[i].exposed_us >= least_us) ||
                          counters_for(trace.trace().labels[kernels[i].label], counters) != nullptr;
  }
  std::ranges::stable_partition(kernels, &HeavyKernel::is_heavy);
  kernels.resize(std::min(kernels.size(), kMostJudged));

  std::vector<HeavyKernel*> by_label(times.size());
  for (HeavyKernel& kernel : kernels) by_label[kernel.label] = &kernel;
  for (const TraceEvent& event : trace.events()) {
    HeavyKernel* kernel = by_label[event.label];
    if (kernel == nullptr || !counts(event)) continue;
    kernel->gpu = trace.trace().lanes[event.lane].gpu.value_or(0);
    kernel->times_us.push_back(static_cast<float>(in_us(event.duration_ns())));
    const TraceEvent* call = trace.call_of(event);
    if (call != nullptr) kernel->framework = trace.site_of(*call).framework;
    kernel->where.note(trace, {&event, call, call != nullptr ? call->start_ns : 0}, event.duration_ns());
  }
  return kernels;
}

/// A compiler of JAX makes all the kernels that it launches.
KernelFacts facts_of(HeavyKernel& kernel, const Trace& trace, const CounterReport* report) {
  const EventLabel& label = trace.labels[kernel.label];
  const auto middle = kernel.times_us.begin() + std::ssize(kernel.times_us) / 2;
  std::ranges::nth_element(kernel.times_us, middle);
  KernelFacts facts{.name = label.name,
                    .time_us = *middle,
                    .launch = label.launch,
                    .code = trace.code_of(label),
                    .is_in_library = is_library_kernel(label.name) || kernel.framework == Framework::kJax};
  if (const KernelCounters* counted = counters_for(label, report)) {
    facts.counters = counted->values;
    if (!counted->code.empty()) facts.code = counted->code;
  }
  return facts;
}

KernelToCount kernel_to_count(const Trace& trace, std::uint32_t label) {
  const EventLabel& kernel = trace.labels.at(label);
  std::vector<std::int64_t> launches(trace.processes.size());
  std::int64_t longest_ns = 0;
  for (const TraceEvent& event : trace.events) {
    if (event.label != label) continue;
    ++launches[trace.lanes[event.lane].process];
    longest_ns = std::max(longest_ns, event.duration_ns());
  }
  return {kernel.name, kernel.launch.value_or(LaunchShape{}), std::ranges::max(launches), in_us(longest_ns),
          has_source_lines(trace.code_of(kernel))};
}

}  // namespace gtune
