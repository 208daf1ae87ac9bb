#include "profiler/analysis/program/kernel_overlap.hpp"

#include <algorithm>
#include <cmath>

#include "profiler/analysis/kernel_findings.hpp"

namespace gtune {
namespace {

/// The kernels that one GPU is running.
class RunningKernels {
 public:
  RunningKernels(const LinkedTrace& trace, std::vector<KernelTime>& times) : trace_{trace}, times_{times} {}

  /// In the order of their starts.
  void add(const TraceEvent& kernel, double part) {
    advance_to(kernel.start_ns, follows_the_host(kernel));
    last_call_ = trace_.call_of(kernel);
    running_.push_back({&kernel, part});
  }

  void advance_to(std::int64_t time_ns, bool is_paced_by_host = false) {
    while (!running_.empty()) {
      const auto first =
          std::ranges::min_element(running_, {}, [](const Launch& l) { return l.kernel->end_ns; });
      divide_time_up_to(std::min(first->kernel->end_ns, time_ns), is_paced_by_host);
      if (first->kernel->end_ns > time_ns) break;
      running_.erase(first);
    }
    now_ns_ = time_ns;
  }

 private:
  struct Launch {
    const TraceEvent* kernel = nullptr;
    double part = 1;
  };

  /// Whether the host went straight from the last kernel's launch to this one's, and the kernel started
  /// without queueing. The launch rate then limits how many kernels overlap, and larger grids would not help.
  [[nodiscard]] bool follows_the_host(const TraceEvent& kernel) const {
    // On an H200, a kernel in an idle stream started up to 12 us after its call had returned.
    constexpr std::int64_t kLongestLatencyNs = 15'000;
    const TraceEvent* call = trace_.call_of(kernel);
    return call != nullptr && last_call_ != nullptr && trace_.call_before(*call) == last_call_ &&
           kernel.start_ns - call->end_ns < kLongestLatencyNs;
  }

  void divide_time_up_to(std::int64_t time_ns, bool is_paced_by_host) {
    const double length_us = in_us(time_ns - std::exchange(now_ns_, time_ns));
    const TraceEvent& first = *running_.front().kernel;
    double all_parts = 0;
    bool one_kernel = true;
    for (const auto& [kernel, part] : running_) {
      all_parts += part;
      one_kernel = one_kernel && (kernel->label == first.label || trace_.name(*kernel) == trace_.name(first));
    }
    for (const auto& [kernel, part] : running_) {
      KernelTime& time = times_[kernel->label];
      const double own_us = length_us * part / all_parts;
      time.summed_us += length_us;
      if (running_.size() == 1) {
        time.alone_us += own_us;
      } else if (one_kernel) {
        time.with_itself_us += own_us;
        time.occupied_us += is_paced_by_host ? own_us : own_us * std::min(1.0, all_parts);
      } else {
        (all_parts > 1 ? time.contended_us : time.hidden_us) += own_us;
      }
    }
  }

  const LinkedTrace& trace_;
  std::vector<KernelTime>& times_;
  std::vector<Launch> running_;
  const TraceEvent* last_call_ = nullptr;
  std::int64_t now_ns_ = 0;
};

}  // namespace

double occupied_part(const EventLabel& kernel, const DeviceInfo& gpu) {
  if (!kernel.launch || gpu.processors < 1 || kernel.launch->blocks() < 1 || kernel.launch->threads() < 1)
    return 1;
  const double warps = std::ceil(static_cast<double>(kernel.launch->threads()) / kWarpThreads);
  const double blocks_per_processor = static_cast<double>(kernel.launch->blocks()) / gpu.processors;
  return std::min(1.0, blocks_per_processor * std::min(1.0, warps / kSchedulers));
}

bool needs_idle_resources(FindingId id) {
  using enum FindingId;
  return id == kSmallGrid || id == kTailWave || id == kLowOccupancy || id == kLatencyBound ||
         id == kMemoryBound || id == kComputeBound;
}

double KernelTime::saved_us(FindingId change, double left) const {
  // Another launch already fills the GPU during the tail wave.
  if (change == FindingId::kTailWave) return std::max(0.0, alone_us - left * summed_us);
  if (!needs_idle_resources(change)) return (1 - left) * (alone_us + with_itself_us + contended_us);
  // The threshold for one small grid applies to the grids together. Above it, the remaining gaps are those
  // between launches.
  const bool fill_gpu = occupied_us > kSmallGridPart * with_itself_us;
  return (1 - left) * alone_us +
         (fill_gpu ? 0 : with_itself_us - std::max(left * with_itself_us, occupied_us));
}

KernelTime& KernelTime::operator+=(const KernelTime& more) {
  summed_us += more.summed_us;
  alone_us += more.alone_us;
  with_itself_us += more.with_itself_us;
  occupied_us += more.occupied_us;
  contended_us += more.contended_us;
  hidden_us += more.hidden_us;
  return *this;
}

std::vector<KernelTime> kernel_times(const LinkedTrace& trace,
                                     const std::function<bool(const TraceEvent&)>& counts) {
  const Trace& program = trace.trace();
  std::vector<KernelTime> times(program.labels.size());
  std::vector<RunningKernels> gpus(program.gpus.size(), {trace, times});
  for (const TraceEvent& event : program.events) {
    if (!counts(event)) continue;
    const std::uint32_t gpu = program.lanes[event.lane].gpu.value_or(0);
    gpus[gpu].add(event, occupied_part(program.label_of(event), program.gpus[gpu].device));
  }
  for (RunningKernels& gpu : gpus) gpu.advance_to(program.window.end_ns);
  return times;
}

}  // namespace gtune
