#include "tuner/planning/feasibility.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/units.hpp"
#include "tuner/sweep/transfer_search.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {
namespace {

/// The flags that were given but mean nothing here, such as --memory on the CPU.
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

void require_energy_meter(const OpenDevice& open) {
  if (open.info.kind == DeviceKind::kCpu) {
    throw InputError{"--objective energy reads a GPU's meter, and this sweep is on the CPU" +
                     (open.why_not_gpu.empty() ? "" : ": " + open.why_not_gpu)};
  }
  if (!open.device->instruments().meters_energy) {
    throw InputError{"--objective energy needs NVML's energy meter, which " + open.info.name +
                     " does not offer here; choose another objective"};
  }
}

}  // namespace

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

void require_feasible(const Family& family, const SweepOptions& options, const OpenDevice& open) {
  const DeviceInfo& device = open.info;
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
  if (options.objective == Objective::kEnergy) require_energy_meter(open);
}

std::vector<std::string> opening_notes(const Family& family, const SweepOptions& options,
                                       const OpenDevice& open) {
  std::vector<std::string> notes;
  if (!open.why_not_gpu.empty())
    notes.push_back("There is no GPU, so this tunes the CPU version: " + open.why_not_gpu + ".");
  if (const auto idle = without_effect(family, options, open.info); !idle.empty()) {
    notes.push_back(fmt::format("No effect on this device and these variants: {}.", fmt::join(idle, ", ")));
  }
  for (const Workload& workload : options.workloads) {
    const std::optional<std::string> remark = family.task(workload).remark;
    if (remark && std::ranges::count(notes, *remark) == 0) notes.push_back(*remark);
  }
  return notes;
}

}  // namespace gtune
