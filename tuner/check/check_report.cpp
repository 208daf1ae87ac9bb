#include "tuner/check/check_report.hpp"

#include <fmt/format.h>

#include <set>
#include <thread>

#include "common/units.hpp"
#include "profiler/analysis/comparison/noise.hpp"
#include "tuner/check/host_load.hpp"
#include "tuner/planning/feasibility.hpp"
#include "tuner/sweep/winner_choice.hpp"
#include "tuner/worker/gpu_lock.hpp"

namespace gtune {
namespace {

constexpr std::chrono::milliseconds kPauseBetweenRounds{400};

std::string model_text(const DeviceInfo& device) {
  if (device.kind == DeviceKind::kCpu) return fmt::format("{} ({} threads)", device.name, device.processors);
  return fmt::format("{} ({} multiprocessors, {})", device.name, device.processors,
                     format_bytes(device.memory_bytes));
}

std::string models_text(const std::vector<Winner>& winners) {
  std::set<std::string> models;
  for (const Winner& winner : winners) models.insert(model_text(winner.device));
  return fmt::format("{}", fmt::join(models, ", "));
}

/// A file with a GPU's winners asks for a GPU, so that a runner that has lost its own does not pass.
DeviceMaker device_maker(const Devices& devices, DeviceChoice choice, const std::vector<Winner>& committed) {
  const auto on_gpu = [](const Winner& winner) { return winner.device.kind == DeviceKind::kGpu; };
  if (choice.gpu || (!choice.cpu && std::ranges::any_of(committed, on_gpu)))
    return [&devices, ordinal = choice.gpu.value_or(0)] { return devices.start_gpu(ordinal); };
  return [&devices] { return devices.start_cpu(); };
}

void require_host_memory(const Family& family, const DeviceInfo& device, const std::vector<Winner>& winners) {
  for (const Winner& winner : winners) {
    if (is_runnable(family, {device, winner.trial}))
      require_room(family, winner.trial.workload, !is_on_gpu(winner.trial));
  }
}

std::vector<std::string> check_notes(const DeviceInfo& device, const std::vector<Winner>& own,
                                     std::size_t committed) {
  std::vector<std::string> notes;
  if (committed > own.size())
    notes.push_back(fmt::format("{} winners in the file are for other devices, and were not checked.",
                                committed - own.size()));
  const auto other =
      std::ranges::find_if(own, [&](const Winner& winner) { return winner.device.driver != device.driver; });
  if (other != own.end())
    notes.push_back(fmt::format("The driver is {}, and was {}.", device.driver, other->device.driver));
  if (std::ranges::any_of(own, [&](const Winner& winner) {
        return winner.device.host == device.host &&
               noise_between(winner, device) == NoiseSource::kAnyHostOfItsType;
      })) {
    notes.emplace_back(
        "Times that depend on the host get a wide threshold, since the file does not show that "
        "this machine measured them. For a tight one, sweep here with --fresh and export again.");
  }
  return notes;
}

}  // namespace

CheckReport check_on_this_machine(const NamedFamily& family, const CommittedWinners& committed,
                                  const CheckOptions& options, const Devices& devices, DeviceChoice choice,
                                  Progress& progress, const Notify& notify) {
  const DeviceMaker make_device = device_maker(devices, choice, committed.winners);
  const DeviceInfo device = make_device()->describe();
  const std::vector<Winner> own = winners_for(device, committed.winners);
  if (own.empty()) {
    throw NoDeviceError{fmt::format("{} has no {} winners for {}, only for {}; sweep here and export again",
                                    committed.file, family.get().name(), model_text(device),
                                    models_text(committed.winners))};
  }
  require_host_memory(family.get(), device, own);

  const GpuLock lock{device};
  const std::unique_ptr<Compiler> compiler = start_compilers();
  if (family.user) family.user->prepare(device, {own.front().trial.workload}, *compiler, {}, notify);
  const CheckDevices rounds{*compiler, device, make_device, probe_core_share,
                            [] { std::this_thread::sleep_for(kPauseBetweenRounds); }};
  return {device, options.fail_over, check_winners(family.get(), own, options, rounds, progress),
          check_notes(device, own, committed.winners.size())};
}

}  // namespace gtune
