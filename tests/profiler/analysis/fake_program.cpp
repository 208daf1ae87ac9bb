#include "tests/profiler/analysis/fake_program.hpp"

#include <algorithm>
#include <cmath>

#include "profiler/analysis/intervals.hpp"
#include "profiler/analysis/roofline.hpp"

namespace gtune {

FakeProgram::FakeProgram() {
  trace_.gpus.push_back(
      {{.kind = DeviceKind::kGpu, .name = "emulated GPU", .processors = 100, .compute_capability = 90}});
  next_process();
}

void FakeProgram::next_process() {
  const auto process = static_cast<std::uint32_t>(trace_.processes.size());
  trace_.processes.push_back({100 + process, "fake", true});
  trace_.lanes.push_back({process, {}, 1});
  trace_.lanes.push_back({process, 0, 7});
  correlation_ = 0;
}

TraceEvent& FakeProgram::add(Activity activity, const std::string& name, double start_us, double end_us,
                             const std::optional<LaunchShape>& launch) {
  auto label = std::ranges::find_if(trace_.labels, [&](const EventLabel& l) {
    return l.activity == activity && l.name == name && l.launch == launch;
  });
  if (label == trace_.labels.end()) label = trace_.labels.insert(label, {activity, name, launch});
  const bool on_thread =
      activity == Activity::kApiCall || activity == Activity::kRange || activity == Activity::kOverhead;
  return trace_.events.emplace_back(
      TraceEvent{.start_ns = std::llround(start_us * 1e3),
                 .end_ns = std::llround(end_us * 1e3),
                 .label = static_cast<std::uint32_t>(label - trace_.labels.begin()),
                 .lane = static_cast<std::uint32_t>(trace_.lanes.size() - (on_thread ? 2 : 1))});
}

void FakeProgram::call(const std::string& name, double time_us) {
  TraceEvent& event = add(Activity::kApiCall, name, now_us_, now_us_ + time_us);
  event.correlation = ++correlation_;
  event.site = site_;
  now_us_ += time_us + 0.5;
}

/// For the call that is about to be made.
TraceEvent& FakeProgram::enqueue(Activity activity, const std::string& name, double time_us, int stream) {
  const double start_us =
      std::max({now_us_ + kCallUs + kLatencyUs, stream_free_us_[stream], engine_free_us_[activity]});
  stream_free_us_[stream] = engine_free_us_[activity] = start_us + time_us;
  TraceEvent& event = add(activity, name, start_us, start_us + time_us);
  event.correlation = correlation_ + 1;
  return event;
}

void FakeProgram::launch(const std::string& kernel, double time_us, int stream) {
  enqueue(Activity::kKernel, kernel, time_us, stream);
  call("cudaLaunchKernel", kCallUs);
}

void FakeProgram::launch_grid(const std::string& kernel, double time_us, std::int64_t blocks, int stream,
                              int registers) {
  const double start_us = std::max(now_us_ + kCallUs + kLatencyUs, stream_free_us_[stream]);
  stream_free_us_[stream] = start_us + time_us;
  add(Activity::kKernel, kernel, start_us, start_us + time_us,
      LaunchShape{{blocks, 1, 1}, {256, 1, 1}, registers})
      .correlation = correlation_ + 1;
  call("cudaLaunchKernel", kCallUs);
}

void FakeProgram::overhead(std::string_view name, double time_us) {
  add(Activity::kOverhead, std::string{name}, now_us_, now_us_ + time_us).correlation =
      name == kHashingDownloads ? 0 : correlation_ + 1;
  now_us_ += time_us;
}

void FakeProgram::launch_faulting(const std::string& kernel, double time_us, std::int64_t bytes,
                                  double stall_us) {
  constexpr int kPieces = 64;
  const double start_us = in_us(enqueue(Activity::kKernel, kernel, time_us + stall_us, 0).start_ns);
  call("cudaLaunchKernel", kCallUs);
  const double piece_us = stall_us / kPieces;
  for (int i = 0; i < kPieces; ++i) {
    const double at_us = start_us + i * piece_us;
    add(Activity::kPageFault, "page faults", at_us, at_us + piece_us / 4);
    add(Activity::kMigrationUp, "on fault", at_us + piece_us * 3 / 4, at_us + piece_us).bytes =
        bytes / kPieces;
  }
}

void FakeProgram::fault_on_host(std::int64_t bytes) {
  add(Activity::kMigrationDown, "on fault", now_us_, now_us_ + kLatencyUs).bytes = bytes;
  now_us_ += kLatencyUs;
}

void FakeProgram::copy(const Copy& copy) {
  const std::string host = copy.pageable ? "pageable" : "pinned";
  const double time_us =
      static_cast<double>(copy.bytes) / (copy.pageable ? kPageableBytesPerUs : kPinnedBytesPerUs);
  TraceEvent& event = copy.up ? enqueue(Activity::kUpload, host + " to device", time_us, copy.stream)
                              : enqueue(Activity::kDownload, "device to " + host, time_us, copy.stream);
  event.bytes = copy.bytes;
  event.memory = copy.address;
  if (copy.stream != 0) return call("cudaMemcpyAsync", kCallUs);
  call("cudaMemcpy", stream_free_us_[0] + kLatencyUs - now_us_);
}

void FakeProgram::wait() {
  double until_us = now_us_;
  for (const auto& [stream, free_us] : stream_free_us_) until_us = std::max(until_us, free_us);
  call("cudaDeviceSynchronize", until_us + kLatencyUs - now_us_);
}

void FakeProgram::in_range(const std::string& name, const std::function<void()>& body) {
  const double start_us = now_us_;
  think(0.1);
  body();
  add(Activity::kRange, name, start_us, now_us_);
}

void FakeProgram::in_function(const std::string& name, const std::function<void()>& body) {
  auto site = std::ranges::find(trace_.sites, name, &CallSite::function);
  if (site == trace_.sites.end()) site = trace_.sites.insert(site, {name});
  site_ = static_cast<std::uint32_t>(site - trace_.sites.begin());
  body();
  site_ = 0;
}

void FakeProgram::move_to(const CallSite& site) {
  site_ = static_cast<std::uint32_t>(std::ranges::find(trace_.sites, site) - trace_.sites.begin());
  if (site_ == trace_.sites.size()) trace_.sites.push_back(site);
}

void FakeProgram::think_in_script(double time_us) {
  constexpr double kPauseUs = 2000;
  for (double at_us = kPauseUs / 2; at_us < time_us; at_us += kPauseUs)
    add(Activity::kOverhead, std::string{kPythonSample}, now_us_ + at_us, now_us_ + at_us).site = site_;
  think(time_us);
}

void FakeProgram::repeat(int times, const std::function<void()>& body) {
  for (int i = 0; i < times; ++i) body();
  wait();
}

Trace FakeProgram::trace() const {
  Trace trace = trace_;
  std::ranges::stable_sort(trace.events, {}, &TraceEvent::start_ns);
  trace.window.end_ns = std::llround(now_us_ * 1e3);
  for (const TraceEvent& event : trace.events)
    trace.window.end_ns = std::max(trace.window.end_ns, event.end_ns);
  return trace;
}

Peaks FakeProgram::peaks() {
  constexpr double kGbps = kPinnedBytesPerUs / 1e3;
  Peaks peaks{{peak::kUpload, kGbps}, {peak::kDownload, kGbps}, {peak::kBothWays, 2 * kGbps}};
  for (const std::size_t bytes : peak::kCopyBytes) {
    for (const bool up : {true, false}) {
      peaks[peak::copy(up, false, bytes)] =
          kCallUs + 2 * kLatencyUs + static_cast<double>(bytes) / kPinnedBytesPerUs;
      peaks[peak::copy(up, true, bytes)] =
          kCallUs + 2 * kLatencyUs + static_cast<double>(bytes) / kPageableBytesPerUs;
    }
  }
  return peaks;
}

}  // namespace gtune
