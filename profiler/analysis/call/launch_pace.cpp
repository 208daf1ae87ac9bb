#include "profiler/analysis/call/launch_pace.hpp"

#include <algorithm>
#include <map>

namespace gtune {
namespace {

/// A trace does not tell JAX's own time from its waits for the GPU, so this counts its calls.
double dispatching_in_jax_us(const LinkedTrace& trace, const Windows& windows) {
  // Beside an H100, JAX took this long to start a compiled function, and this much more for each of its
  // kernels.
  constexpr double kFunctionUs = 35;
  constexpr double kKernelUs = 9;
  // The kernels of a compiled loop are launched much faster, or in a graph.
  constexpr double kMostKernelsOfFunction = 8;
  double functions = 0;
  double kernels = 0;
  for (const TraceEvent& event : trace.events()) {
    if (!starts_within(windows, event)) continue;
    if (trace.name(event).starts_with("XlaModule:")) ++functions;
    if (trace.activity(event) == Activity::kKernel) ++kernels;
  }
  return kFunctionUs * functions + kKernelUs * std::min(kernels, kMostKernelsOfFunction * functions);
}

}  // namespace

double least_launching_us(const LinkedTrace& trace, const Windows& windows, double launch_us) {
  // A longer pause before a launch may be a wait outside CUDA.
  constexpr std::int64_t kLongestPreparationNs = 50'000;
  // Even the host's code between its calls is a little faster without tracing.
  constexpr double kUntracedPace = 0.9;
  if (trace.framework() == Framework::kJax) return dispatching_in_jax_us(trace, windows);
  std::map<std::uint32_t, double> threads_us;
  double busiest_us = 0;
  for (const TraceEvent& call : trace.events()) {
    if (trace.kind(call) != CallKind::kLaunch || !starts_within(windows, call)) continue;
    const TraceEvent* before = trace.call_before(call);
    const std::int64_t preparing_ns = before != nullptr ? call.start_ns - before->end_ns : 0;
    // A launch that finds the queue full waits for the GPU, so its own time says nothing.
    threads_us[call.lane] +=
        launch_us + in_us(std::clamp<std::int64_t>(preparing_ns, 0, kLongestPreparationNs));
    busiest_us = std::max(busiest_us, threads_us[call.lane]);
  }
  return kUntracedPace * busiest_us;
}

}  // namespace gtune
