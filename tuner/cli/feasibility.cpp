#include "tuner/cli/feasibility.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/units.hpp"
#include "tuner/sweep/transfer_search.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {

DeviceInfo nominal_gpu(int compute_capability) {
  const bool large = compute_capability == 90 || compute_capability / 10 == 10;
  const int shared_kib = compute_capability < 80 ? 64 : large ? 227 : compute_capability == 80 ? 163 : 99;
  return {.kind = DeviceKind::kGpu,
          .name = fmt::format("a nominal sm_{} GPU", compute_capability),
          .processors = 132,
          .memory_bytes = std::int64_t{80} << 30,
          .compute_capability = compute_capability,
          .l2_bytes = std::int64_t{50} << 20,
          .shared_bytes_per_block = std::int64_t{shared_kib} << 10};
}

std::vector<std::string> without_effect(const Family& family, const SweepOptions& options,
                                        const DeviceInfo& device) {
  const bool on_cpu = device.kind == DeviceKind::kCpu;
  std::vector<Parameter> tuned = on_cpu ? std::vector<Parameter>{} : transfer_parameters();
  for (const VariantSpace& variant : family.space(options.workloads.front(), device)) {
    if (options.overrides.includes(variant))
      tuned.insert(tuned.end(), variant.parameters.begin(), variant.parameters.end());
  }
  std::vector<std::string> flags;
  for (const auto& [name, values] : options.overrides.parameters) {
    if (std::ranges::count(tuned, name, &Parameter::name) == 0) flags.push_back("--set " + name);
  }
  if (on_cpu && options.bounds.memory_bytes) flags.emplace_back("--max-memory");
  if (on_cpu && options.objective != Objective::kKernel && options.modes != every<MemoryMode>())
    flags.emplace_back("--memory");
  return flags;
}

void require_room(const Family& family, const Workload& workload, bool batch_on_host) {
  const std::int64_t host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const Work work = work_of(family, workload);
  const std::int64_t batch_bytes = work.input_bytes + work.output_bytes;
  // Each pattern has up to three items, and the reference keeps their inputs and outputs twice, at most as
  // f64.
  const auto reference_bytes =
      batch_bytes / workload.batch / static_cast<std::int64_t>(element_bytes(workload.precision)) * 16 *
      std::min<std::int64_t>(workload.batch, 3) * std::ssize(family.task(workload).patterns);
  if (const std::int64_t needed = reference_bytes + (batch_on_host ? batch_bytes : 0); needed > host_bytes) {
    throw InputError{fmt::format("{} needs {} of host memory with its reference, and there is {}",
                                 to_text(workload), format_bytes(needed), format_bytes(host_bytes))};
  }
}

void require_feasible(const Family& family, const SweepOptions& options, const DeviceInfo& device) {
  const bool on_cpu = device.kind == DeviceKind::kCpu;
  if (on_cpu && options.cache == Cache::kCold)
    throw InputError{"--cache cold empties a GPU's L2, and this sweep is on the CPU"};
  const bool batch_on_host = on_cpu || options.modes != std::vector{MemoryMode::kDevice};
  std::string emptiness;
  bool any_valid = false;
  for (const Workload& workload : options.workloads) {
    require_room(family, workload, batch_on_host);
    if (any_valid) continue;
    const Enumeration space = family.configurations(workload, device, options.overrides, {});
    any_valid = space.count > 0;
    if (!any_valid && emptiness.empty()) emptiness = why_empty(space);
  }
  if (!any_valid) throw InputError{"there is nothing to measure: " + emptiness};
}

}  // namespace gtune
