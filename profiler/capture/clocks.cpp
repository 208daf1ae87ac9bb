#include "profiler/capture/clocks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <utility>

namespace gtune {
namespace {

// NVML comes with the driver but its header often does not, so the little that is needed is restated here.
constexpr int kNvmlSuccess = 0;
constexpr int kNvmlNotFound = 6;
constexpr int kNvmlNoFunction = 13;
constexpr int kNvmlSmClock = 1;
constexpr int kNvmlMemoryClock = 2;
constexpr unsigned kNvmlVersionBytes = 80;
/// A GPU holds far fewer contexts.
constexpr unsigned kMostProcesses = 1024;

struct NvmlProcess {
  unsigned pid;
  unsigned long long used_bytes;
  unsigned gpu_instance, compute_instance;
};

struct NvmlProcessSample {
  unsigned pid;
  unsigned long long time_us;
  unsigned compute_percent, memory_percent, encoder_percent, decoder_percent;
};

/// The other reasons for a low clock, such as being idle, are not throttling.
constexpr std::array<std::pair<unsigned long long, const char*>, 4> kThrottleReasons{
    {{0x4, "power-cap"}, {0x8, "hardware-slowdown"}, {0x20 | 0x40, "thermal"}, {0x80, "power-brake"}}};

constexpr std::chrono::milliseconds kPollInterval{50};

/// Argument types must be NVML's exactly.
template <typename... Arguments>
int status_of_nvml(const char* name, Arguments... arguments) {
  // Never unloaded, as the driver and CUPTI may share it.
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  return function == nullptr ? kNvmlNoFunction
                             : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

/// False if the library or the function is missing, or if the call fails.
template <typename... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  return status_of_nvml(name, arguments...) == kNvmlSuccess;
}

template <typename... Arguments>
bool ask_nvml(const char* name, NvmlDevice* device, Arguments... arguments) {
  return device != nullptr && call_nvml(name, device, arguments...);
}

template <typename... Arguments>
std::optional<int> ask_number(const char* name, NvmlDevice* device, Arguments... arguments) {
  unsigned value = 0;
  if (!ask_nvml(name, device, arguments..., &value)) return std::nullopt;
  return static_cast<int>(value);
}

std::optional<std::string> ask_throttling(NvmlDevice* device) {
  unsigned long long bits = 0;
  if (!ask_nvml("nvmlDeviceGetCurrentClocksEventReasons", device, &bits) &&
      !ask_nvml("nvmlDeviceGetCurrentClocksThrottleReasons", device, &bits))
    return std::nullopt;
  std::string reasons;
  for (const auto& [mask, name] : kThrottleReasons) {
    if ((bits & mask) != 0) reasons.append(reasons.empty() ? "" : ",").append(name);
  }
  return reasons;
}

}  // namespace

GpuMonitor::GpuMonitor(const std::string& uuid) {
  if (!call_nvml("nvmlInit_v2")) return;
  session_ = std::shared_ptr<void>{nullptr, [](void* /*none*/) { call_nvml("nvmlShutdown"); }};
  if (!call_nvml("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device_)) device_ = nullptr;
}

Conditions GpuMonitor::conditions() {
  if (!polled_at_ || std::chrono::steady_clock::now() - *polled_at_ >= kPollInterval) {
    conditions_ = {.sm_clock_mhz = ask_number("nvmlDeviceGetClockInfo", device_, kNvmlSmClock),
                   .memory_clock_mhz = ask_number("nvmlDeviceGetClockInfo", device_, kNvmlMemoryClock),
                   .throttling = ask_throttling(device_)};
    polled_at_ = std::chrono::steady_clock::now();
  }
  return conditions_;
}

std::optional<int> GpuMonitor::top_clock_mhz() const {
  return ask_number("nvmlDeviceGetMaxClockInfo", device_, kNvmlSmClock);
}

std::optional<double> GpuMonitor::energy_j() const {
  unsigned long long millijoules = 0;
  if (!ask_nvml("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules)) return std::nullopt;
  return static_cast<double>(millijoules) / 1e3;
}

std::optional<std::int64_t> GpuMonitor::free_bytes() const {
  struct {
    unsigned long long total, free, used;
  } memory{};
  if (!ask_nvml("nvmlDeviceGetMemoryInfo", device_, &memory)) return std::nullopt;
  return static_cast<std::int64_t>(memory.free);
}

std::optional<int> GpuMonitor::utilization_percent() const {
  struct {
    unsigned compute, memory;
  } percents{};
  if (!ask_nvml("nvmlDeviceGetUtilizationRates", device_, &percents)) return std::nullopt;
  return static_cast<int>(percents.compute);
}

std::vector<std::int64_t> GpuMonitor::process_ids() const {
  unsigned count = kMostProcesses;
  std::vector<NvmlProcess> processes(count);
  if (!ask_nvml("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, processes.data())) return {};
  std::vector<std::int64_t> pids;
  for (const NvmlProcess& process : std::span{processes}.first(count)) pids.push_back(process.pid);
  return pids;
}

std::optional<std::map<std::int64_t, int>> GpuMonitor::utilization_percent_by_process(
    std::chrono::system_clock::time_point since) const {
  if (device_ == nullptr) return std::nullopt;
  const auto since_us = static_cast<unsigned long long>(
      std::chrono::duration_cast<std::chrono::microseconds>(since.time_since_epoch()).count());
  unsigned count = kMostProcesses;
  std::vector<NvmlProcessSample> samples(count);
  const int status =
      status_of_nvml("nvmlDeviceGetProcessUtilization", device_, samples.data(), &count, since_us);
  if (status != kNvmlSuccess && status != kNvmlNotFound) return std::nullopt;
  samples.resize(status == kNvmlSuccess ? count : 0);
  std::map<std::int64_t, int> percents;
  for (const NvmlProcessSample& sample : samples)
    percents[sample.pid] = std::max(percents[sample.pid], static_cast<int>(sample.compute_percent));
  return percents;
}

std::optional<std::string> GpuMonitor::driver_version() const {
  std::array<char, kNvmlVersionBytes + 1> text{};
  if (session_.use_count() == 0 || !call_nvml("nvmlSystemGetDriverVersion", text.data(), kNvmlVersionBytes)) {
    return std::nullopt;
  }
  return text.data();
}

std::optional<std::string> GpuMonitor::link() const {
  const std::optional<int> generation = ask_number("nvmlDeviceGetMaxPcieLinkGeneration", device_);
  const std::optional<int> lanes = ask_number("nvmlDeviceGetMaxPcieLinkWidth", device_);
  if (!generation || !lanes) return std::nullopt;
  return "PCIe " + std::to_string(*generation) + " x" + std::to_string(*lanes);
}

}  // namespace gtune
