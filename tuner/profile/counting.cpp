#include "tuner/profile/counting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/private_folder.hpp"
#include "common/symbol_names.hpp"
#include "common/text.hpp"
#include "profiler/analysis/program/program_findings.hpp"
#include "profiler/capture/code/annotated_cubin.hpp"
#include "profiler/capture/counters/count_files.hpp"
#include "profiler/capture/demangle.hpp"
#include "tuner/expression/spelling.hpp"
#include "tuner/profile/program.hpp"

namespace gtune {
namespace {

/// The first launch finds the caches cold, so it is left out if there are enough.
WantedKernel plan_for(const KernelToCount& kernel) {
  const std::int64_t counted = std::min<std::int64_t>(kernel.launches, 3);
  return {kernel.name, kernel.launch, kernel.time_us, counted, counted - 1};
}

std::string why_never_counted(const Ending& ending) {
  if (ending.signal != 0)
    return "the second run was ended by signal " + std::to_string(ending.signal) + "; let it finish";
  const std::string status =
      ending.exit_status == 0 ? "" : ", which exited with " + std::to_string(ending.exit_status) + ",";
  return "the second run" + status +
         " had no such launch that can be counted; give both runs the same input, and launch the kernel once "
         "outside "
         "any graph that has conditional nodes, allocates memory or is launched from the GPU";
}

KernelCode sampled_code(const std::string& folder, const std::string& kernel,
                        const std::vector<PcSamples>& samples) {
  const auto own = std::ranges::find_if(
      samples, [&](const PcSamples& some) { return demangled(some.function) == kernel; });
  if (own == samples.end()) return {};
  std::vector<PcSamples> in_cubin;
  std::ranges::copy_if(samples, std::back_inserter(in_cubin),
                       [&](const PcSamples& some) { return some.cubin == own->cubin; });
  const std::string cubin = read_or_empty(path_of_cubin(folder, own->cubin));
  return AnnotatedCubin{cubin}.code_of(own->function, in_cubin);
}

CounterReport collate_counts(const std::vector<WantedKernel>& wanted, const std::string& folder,
                             const Ending& ending) {
  const std::vector<LaunchCount> counts = read_counts(folder);
  CounterReport report;
  std::map<std::string, std::string> names_by_reason;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    KernelCounters kernel{wanted[i].name, wanted[i].launch};
    std::string reason = why_never_counted(ending);
    for (const LaunchCount& count : counts) {
      if (count.kernel != i) continue;
      if (kernel.values.empty()) kernel.values = count.values;
      if (kernel.code.empty()) kernel.code = sampled_code(folder, kernel.name, count.samples);
      if (!count.failure.empty()) reason = count.failure;
    }
    if (kernel.values.empty()) {
      std::string& names = names_by_reason[reason];
      names += (names.empty() ? "" : ", ") + short_name(kernel.name);
    } else {
      report.kernels.push_back(std::move(kernel));
    }
  }
  if (report.kernels.empty() && names_by_reason.size() == 1)
    return {.unavailable = names_by_reason.begin()->first};
  for (const auto& [reason, names] : names_by_reason) {
    report.unavailable += (report.unavailable.empty() ? "for " : "; for ") + names + ", " + reason;
  }
  return report;
}

/// Leaves wanted only the samples that had no launch of their own. False if there are none.
bool plan_missing_samples(const std::vector<KernelToCount>& kernels, const std::vector<LaunchCount>& counts,
                          std::vector<WantedKernel>& wanted) {
  for (WantedKernel& kernel : wanted) kernel.counted_launch = kernel.sampled_launch = 0;
  for (const LaunchCount& count : counts) {
    const KernelToCount& kernel = kernels.at(count.kernel);
    if (kernel.launches == 1 && kernel.has_source_lines && !count.values.empty())
      wanted[count.kernel].sampled_launch = 1;
  }
  return std::ranges::count(wanted, 1, &WantedKernel::sampled_launch) > 0;
}

}  // namespace

std::vector<KernelToCount> kernels_named(const Trace& trace, const std::vector<std::string>& names) {
  std::vector<std::int64_t> label_ns(trace.labels.size());
  for (const TraceEvent& event : trace.events) label_ns[event.label] += 1 + event.duration_ns();
  std::map<std::string, std::uint32_t> heaviest;
  for (std::uint32_t label = 0; label < trace.labels.size(); ++label) {
    if (!trace.labels[label].launch || label_ns[label] == 0) continue;
    std::uint32_t& known = heaviest.try_emplace(trace.labels[label].name, label).first->second;
    if (label_ns[label] > label_ns[known]) known = label;
  }
  std::set<std::uint32_t> labels;
  for (const std::string& wanted : names) {
    std::vector<std::uint32_t> exact;
    std::vector<std::uint32_t> partial;
    std::vector<std::string> launched;
    for (const auto& [kernel, label] : heaviest) {
      const std::string brief = short_name(kernel, 0);
      const std::string& bare = launched.emplace_back(brief.substr(0, brief.find('<')));
      if (bare == wanted || bare.ends_with("::" + wanted)) exact.push_back(label);
      if (contains_any(kernel, {wanted})) partial.push_back(label);
    }
    if (partial.empty())
      throw InputError{
          fmt::format("the program launched no kernel '{}'{}", wanted, nearest_hint(wanted, launched))};
    for (const std::uint32_t label : exact.empty() ? partial : exact) labels.insert(label);
  }
  std::vector<KernelToCount> kernels;
  for (const std::uint32_t label : labels) kernels.push_back(kernel_to_count(trace, label));
  return kernels;
}

// The first run's trace is worth keeping whatever happens to these.
CounterReport count_kernels(const std::vector<std::string>& command,
                            const std::vector<KernelToCount>& kernels,
                            const std::vector<std::string>& environment) try {
  if (kernels.empty()) return {.unavailable = "the program ran no kernel to count"};
  const PrivateFolder folder;
  ProgramRun run{.command = command, .environment = environment, .quiet = true};
  run.environment.insert(run.environment.end(),
                         {"CUDA_INJECTION64_PATH=" + injected_library("libgtune-count.so").string(),
                          std::string{kCountFolderVariable} + "=" + folder.path().string()});
  std::vector<WantedKernel> wanted;
  std::ranges::transform(kernels, std::back_inserter(wanted), plan_for);
  write_wanted_kernels(folder.path(), wanted);
  const Ending ending = run_program(run);
  if (ending.signal == 0 && plan_missing_samples(kernels, read_counts(folder.path()), wanted)) {
    write_wanted_kernels(folder.path(), wanted);
    run_program(run);
  }
  return collate_counts(wanted, folder.path(), ending);
} catch (const std::runtime_error& error) {
  return {.unavailable = "the second run could not be started: " + std::string{error.what()}};
}

}  // namespace gtune
