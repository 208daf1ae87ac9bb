#include "tuner/profile/recording.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "common/child.hpp"
#include "common/private_folder.hpp"
#include "common/symbol_names.hpp"
#include "profiler/capture/counters/count_files.hpp"
#include "tuner/profile/program.hpp"

namespace gtune {
namespace {

std::string why_never_counted(const Ending& ending) {
  if (ending.signal != 0)
    return "the second run was ended by signal " + std::to_string(ending.signal) + "; let it finish";
  const std::string status =
      ending.exit_status == 0 ? "" : ", which exited with " + std::to_string(ending.exit_status) + ",";
  return "the second run" + status +
         " made no direct launch with that grid and block; kernels in a graph cannot be counted, so launch "
         "once "
         "without it, and give both runs the same input";
}

CounterReport collate_counts(std::vector<KernelCounters> wanted, std::vector<LaunchCount> counts,
                             const Ending& ending) {
  std::ranges::stable_partition(counts, &LaunchCount::warm);
  CounterReport report;
  std::map<std::string, std::string> names_by_reason;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    std::string reason = why_never_counted(ending);
    for (const LaunchCount& count : counts) {
      if (count.kernel != i) continue;
      if (wanted[i].values.empty()) wanted[i].values = count.values;
      if (!count.failure.empty()) reason = count.failure;
    }
    if (wanted[i].values.empty()) {
      std::string& names = names_by_reason[reason];
      names += (names.empty() ? "" : ", ") + short_name(wanted[i].name);
    } else {
      report.kernels.push_back(std::move(wanted[i]));
    }
  }
  if (report.kernels.empty() && names_by_reason.size() == 1)
    return {.unavailable = names_by_reason.begin()->first};
  for (const auto& [reason, names] : names_by_reason) {
    report.unavailable += (report.unavailable.empty() ? "for " : "; for ") + names + ", " + reason;
  }
  return report;
}

}  // namespace

CounterReport count_kernels(const std::vector<std::string>& command, const std::vector<EventLabel>& kernels) {
  std::vector<KernelCounters> wanted;
  for (const EventLabel& kernel : kernels) {
    if (kernel.launch) wanted.push_back({.name = kernel.name, .launch = *kernel.launch});
  }
  if (wanted.empty()) return {.unavailable = "the program ran no kernel to count"};
  const std::filesystem::path library = injected_library("libgtune-count.so");
  if (!std::filesystem::exists(library))
    return {.unavailable = library.string() + " is missing; build gtune again"};
  // The first run's trace is worth keeping whatever happens to this one.
  try {
    const PrivateFolder folder;
    write_wanted_kernels(folder.path(), wanted);
    const Ending ending =
        run_program({.command = command,
                     .environment = {"CUDA_INJECTION64_PATH=" + library.string(),
                                     std::string{kCountFolderVariable} + "=" + folder.path().string()},
                     .quiet = true});
    return collate_counts(std::move(wanted), read_counts(folder.path()), ending);
  } catch (const std::runtime_error& error) {
    return {.unavailable = "the second run could not be started: " + std::string{error.what()}};
  }
}

}  // namespace gtune
