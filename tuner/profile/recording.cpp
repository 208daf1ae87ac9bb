#include "tuner/profile/recording.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>

#include "common/child.hpp"
#include "common/private_folder.hpp"
#include "common/shell.hpp"
#include "profiler/capture/clocks.hpp"
#include "profiler/capture/spool/spool.hpp"
#include "profiler/capture/spool/spool_reader.hpp"
#include "tuner/profile/gpu_sharing.hpp"
#include "tuner/profile/program.hpp"

namespace gtune {
namespace {

/// With less room, a process may have been unable even to begin its file.
constexpr std::uintmax_t kLeastRoomBytes = 1 << 20;

std::int64_t steady_ns() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

Window window_of(const RecordingOptions& options) {
  constexpr std::int64_t kForever = std::numeric_limits<std::int64_t>::max();
  const std::int64_t start_ns = options.skip ? options.skip->count() : 0;
  return {start_ns,
          start_ns + std::min(options.duration ? options.duration->count() : kForever, kForever - start_ns)};
}

/// Samples the clocks and the users of every GPU that the program can see.
class GpuLog {
 public:
  explicit GpuLog(const SpoolRequest& request) : request_{request} {}

  void sample() {
    for (const std::string& uuid : announced_gpus(request_.folder)) {
      WatchedGpu& gpu = watched(uuid);
      const std::int64_t time_ns = steady_ns() - request_.origin_ns;
      if (time_ns < request_.window.start_ns || time_ns > request_.window.end_ns) continue;
      gpu.sharing.sample();
      Conditions conditions = gpu.monitor.conditions();
      if (conditions.sm_clock_mhz || conditions.throttling)
        gpu.samples.push_back({time_ns, std::move(conditions)});
    }
  }

  void move_into(Trace& trace, const OwnProcesses& own) {
    for (TracedGpu& gpu : trace.gpus) {
      WatchedGpu& log = watched(gpu.device.uuid);
      gpu.top_clock_mhz = log.monitor.top_clock_mhz();
      gpu.clocks = std::move(log.samples);
      std::erase_if(gpu.clocks,
                    [&](const ClockSample& sample) { return sample.time_ns > trace.window.end_ns; });
      if (const auto warning = log.sharing.warning(own, gpu.device.name)) trace.warnings.push_back(*warning);
    }
  }

 private:
  struct WatchedGpu {
    explicit WatchedGpu(const std::string& uuid) : monitor{uuid} {}

    GpuMonitor monitor;
    GpuSharing sharing{monitor};
    std::vector<ClockSample> samples;
  };

  WatchedGpu& watched(const std::string& uuid) { return gpus_.try_emplace(uuid, uuid).first->second; }

  const SpoolRequest& request_;
  std::map<std::string, WatchedGpu> gpus_;
};

OwnProcesses own_processes(const ProcessFamily& family, const Trace& trace) {
  OwnProcesses own{family.pids(), trace.processes.size() + family.untraced().size()};
  for (const TracedProcess& process : trace.processes) own.pids.insert(process.pid);
  return own;
}

void warn_of_untraced(const ProcessFamily& family, Trace& trace) {
  for (const auto& [pid, name] : family.untraced()) {
    if (std::ranges::count(trace.processes, pid, &TracedProcess::pid) > 0) continue;
    trace.warnings.push_back("process " + std::to_string(pid) + " (" + name +
                             ") loaded the CUDA driver but was not traced, so its work reads as idle time; "
                             "pass CUDA_INJECTION64_PATH, NVTX_INJECTION64_PATH and GTUNE_SPOOL on to it");
  }
}

}  // namespace

Profile record_program(const RecordingOptions& options) {
  const std::string library = injected_library("libgtune-inject.so");

  const PrivateFolder folder;
  const SpoolRequest request{.origin_ns = steady_ns(),
                             .window = window_of(options),
                             .folder = folder.path(),
                             .serial = options.serial};
  GpuLog gpus{request};
  ProcessFamily family;
  std::vector<std::string> environment = options.environment;
  environment.insert(environment.end(),
                     {"CUDA_INJECTION64_PATH=" + library, "NVTX_INJECTION64_PATH=" + library,
                      std::string{kSpoolVariable} + "=" + request.text()});
  const Ending ending = run_program({.command = options.command,
                                     .environment = environment,
                                     .hides_output = options.hides_output,
                                     .while_running = [&] {
                                       gpus.sample();
                                       family.look();
                                     }});
  const std::int64_t life_ns = steady_ns() - request.origin_ns;

  const Window window{std::min(request.window.start_ns, life_ns), std::min(request.window.end_ns, life_ns)};
  Profile profile{.program = command_of_words(options.command),
                  .ending = ending,
                  .trace = read_spool(folder.path(), window)};
  Trace& trace = profile.trace;
  gpus.move_into(trace, own_processes(family, trace));
  warn_of_untraced(family, trace);
  if (request.window.start_ns >= life_ns) {
    trace.warnings.push_back("the program ended after " + std::to_string(life_ns / 1'000'000) +
                             " ms, before --skip was over; skip less");
  }
  if (std::error_code unknown; trace.processes.empty() && trace.warnings.empty() &&
                               std::filesystem::space(folder.path(), unknown).available < kLeastRoomBytes) {
    trace.warnings.push_back(folder.path().parent_path().string() +
                             " is full, so nothing could be recorded; point TMPDIR to a folder with room");
  }
  return profile;
}

}  // namespace gtune
