#include "profiler/analysis/trial/kernel_facts.hpp"

#include <algorithm>

#include "db/records/metrics.hpp"

namespace gtune {
namespace {

using TimeByKernel = std::map<std::string, double>;

/// A trace and a trial spell template arguments and signatures differently.
std::string_view template_of(std::string_view kernel) {
  if (kernel.starts_with("void ")) kernel.remove_prefix(5);
  return kernel.substr(0, kernel.find_first_of("<( "));
}

const KernelCounters* counters_of(const Observed& observed, const std::string& kernel,
                                  const LaunchShape& shape) {
  if (!observed.counters) return nullptr;
  for (const KernelCounters& counted : observed.counters->kernels) {
    if (counted.name == kernel && counted.launch.grid == shape.grid && counted.launch.block == shape.block)
      return &counted;
  }
  return nullptr;
}

/// Both list kernels by their first launch. What is no kernel of the trial's, such as a copy, is under "".
TimeByKernel traced_times(const Trial& trial, const Trace& trace) {
  TimeByKernel times;
  std::map<std::string, std::string> own_names;
  for (const TraceEvent& event : trace.events) {
    const EventLabel& label = trace.label_of(event);
    if (label.activity > Activity::kDeviceCopy) continue;
    const auto [own, is_new] = own_names.try_emplace(label.name);
    const auto is_next = [&](const KernelReport& kernel) {
      return !kernel.launches.empty() && !times.contains(kernel.name) &&
             template_of(kernel.name) == template_of(label.name);
    };
    if (const auto next = std::ranges::find_if(trial.kernels, is_next); is_new && next != trial.kernels.end())
      own->second = next->name;
    times[own->second] += in_us(event.duration_ns());
  }
  return times;
}

TimeByKernel counted_times(const Observed& observed) {
  TimeByKernel times;
  for (const KernelReport& kernel : observed.trial.kernels) {
    for (const auto& [shape, count] : kernel.launches) {
      const KernelCounters* counted = counters_of(observed, kernel.name, shape);
      if (counted == nullptr || !counted->values.contains(metric::kNanoseconds)) return {};
      times[kernel.name] += counted->values.at(metric::kNanoseconds) / 1e3 * static_cast<double>(count);
    }
  }
  return times;
}

/// Tracing and counting only ever slow a kernel, so their times are scaled down to the trial's and never up.
TimeByKernel timed_shares(const Observed& observed) {
  const Trial& trial = observed.trial;
  const double time_us = trial.result.timing.median_us;
  if (trial.kernels.size() == 1) return {{trial.kernels.front().name, time_us}};
  TimeByKernel times = observed.trace ? traced_times(trial, *observed.trace) : counted_times(observed);
  for (const KernelReport& kernel : trial.kernels) {
    if (kernel.time_us) times[kernel.name] = *kernel.time_us;
  }
  double total_us = 0;
  for (const auto& [kernel, kernel_us] : times) total_us += kernel_us;
  for (auto& [kernel, kernel_us] : times) kernel_us *= std::min(1.0, time_us / total_us);
  return times;
}

}  // namespace

std::int64_t launch_count(const Trial& trial) {
  std::int64_t count = 0;
  for (const KernelReport& kernel : trial.kernels) {
    for (const Launches& launches : kernel.launches) count += launches.count;
  }
  return count;
}

std::optional<int> spilled_bytes(const Trial& trial) {
  std::optional<int> most;
  for (const KernelReport& kernel : trial.kernels) most = std::max(most, kernel.spill_bytes);
  return most;
}

std::optional<RooflineBound> reachable_bound(const Trial& trial, const TrialRecords& records) {
  const std::optional<RooflineBound> bound = roofline_bound(trial, records.device, records.peaks);
  return bound && is_bound_by(*bound, median_of(trial)) ? bound : std::nullopt;
}

KernelFacts facts_of_whole(const Trial& trial, const TrialRecords& records) {
  return {.name = trial.kernels.size() == 1 ? trial.kernels.front().name : "",
          .time_us = trial.result.timing.median_us,
          .spill_bytes = spilled_bytes(trial),
          .roofline = reachable_bound(trial, records),
          .precision = trial.workload.precision};
}

std::vector<KernelShare> kernel_shares(const Observed& observed, const TrialRecords& records) {
  const Trial& trial = observed.trial;
  const KernelFacts whole = facts_of_whole(trial, records);
  const TimeByKernel times = timed_shares(observed);
  const auto elements = static_cast<double>(trial.workload.size.elements() * trial.workload.batch);
  std::vector<KernelShare> shares;
  for (const KernelReport& kernel : trial.kernels) {
    if (!times.contains(kernel.name)) continue;
    double blocks = 0;
    double threads = 0;
    for (const auto& [shape, count] : kernel.launches) {
      blocks += static_cast<double>(shape.blocks() * count);
      threads += static_cast<double>(shape.blocks() * shape.threads() * count);
    }
    for (const auto& [shape, count] : kernel.launches) {
      const double part = static_cast<double>(shape.blocks()) / blocks;
      KernelFacts facts{kernel.name,     times.at(kernel.name) * part, shape, {}, kernel.spill_bytes, {},
                        whole.precision, kernel.constant_bytes};
      facts.elements_per_thread = elements / threads;
      if (const KernelCounters* counted = counters_of(observed, kernel.name, shape)) {
        facts.counters = counted->values;
        facts.code = counted->code;
      }
      // How the least work divides among different kernels is not known.
      if (whole.roofline && trial.kernels.size() == 1)
        facts.roofline = RooflineBound{whole.roofline->time_us * part, whole.roofline->resource};
      shares.push_back({std::move(facts), count});
    }
  }
  if (shares.empty()) return {{whole}};
  std::ranges::stable_sort(shares, std::greater{}, &KernelShare::total_us);
  return shares;
}

}  // namespace gtune
