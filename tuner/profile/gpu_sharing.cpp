#include "tuner/profile/gpu_sharing.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "tuner/profile/program.hpp"

namespace gtune {
namespace {

using namespace std::literals;

constexpr const char* kAnotherProcess = "another process";
constexpr int kActivePercent = 3;
/// On an H100, making a context reads as up to 28%.
constexpr int kBusyPercent = 30;
/// NVML's utilization is of a period of 1/6 to 1 s, so by then it has forgotten the program.
constexpr auto kUtilizationMemory = 1300ms;

/// Under MPS, the server runs the program's own kernels.
bool is_mps_server(std::int64_t pid) { return process_name(pid).starts_with("nvidia-cuda-mps"); }

std::string listing(const std::set<std::int64_t>& pids) {
  std::string text;
  for (const std::int64_t pid : pids) text += (text.empty() ? "" : ", ") + std::to_string(pid);
  return (pids.size() == 1 ? " (pid " : " (pids ") + text + ")";
}

}  // namespace

bool is_sharing_warning(const std::string& warning) { return warning.starts_with(kAnotherProcess); }

void GpuSharing::sample() {
  if (!first_utilization_percent_) first_utilization_percent_ = monitor_.utilization_percent().value_or(0);
  std::vector<std::int64_t> pids = monitor_.process_ids();
  std::erase_if(pids, is_mps_server);
  listed_.insert(pids.begin(), pids.end());
  most_listed_ = std::max(most_listed_, pids.size());
  if (pids.size() > 1 && std::chrono::system_clock::now() - activity_read_at_ >= 200ms) sample_activity();
}

void GpuSharing::sample_activity() {
  const auto since = std::exchange(activity_read_at_, std::chrono::system_clock::now());
  const auto percents = monitor_.utilization_percent_by_process(since);
  if (!percents) return;
  knows_activity_ = true;
  for (const auto& [pid, percent] : *percents) {
    if (percent >= kActivePercent) active_.insert(pid);
  }
}

/// Where NVML's ids are not ours, only a process that outlives the program is surely another.
std::set<std::int64_t> GpuSharing::identified_others(const OwnProcesses& own) const {
  const auto is_own = [&](std::int64_t pid) { return own.pids.contains(pid); };
  std::set<std::int64_t> others = listed_;
  if (std::erase_if(others, is_own) > 0) return others;
  const std::vector<std::int64_t> survivors = monitor_.process_ids();
  std::erase_if(others, [&](std::int64_t pid) { return std::ranges::count(survivors, pid) == 0; });
  return others;
}

bool GpuSharing::stays_busy() const {
  if (first_utilization_percent_.value_or(0) < kBusyPercent) return false;
  const auto end = std::chrono::steady_clock::now() + kUtilizationMemory;
  for (; monitor_.utilization_percent().value_or(0) >= kBusyPercent; std::this_thread::sleep_for(50ms)) {
    if (std::chrono::steady_clock::now() >= end) return true;
  }
  return false;
}

std::optional<std::string> GpuSharing::warning(const OwnProcesses& own, const std::string& gpu_name) {
  if (most_listed_ > 1) sample_activity();
  const std::set<std::int64_t> others = identified_others(own);
  std::set<std::int64_t> active = others;
  std::erase_if(active, [&](std::int64_t pid) { return !active_.contains(pid); });
  const bool too_many = most_listed_ > own.cuda_users + others.size();

  const std::string skew =
      ", which lengthens the program's kernels and its waits. Profile again when the GPU is free.";
  if (!active.empty()) return kAnotherProcess + listing(active) + " was running on " + gpu_name + skew;
  if (stays_busy()) return kAnotherProcess + " was running on "s + gpu_name + skew;
  if (too_many || (!others.empty() && !knows_activity_))
    return kAnotherProcess + " had "s + gpu_name + " open and may have run on it" + skew;
  return std::nullopt;
}

}  // namespace gtune
