#include "tuner/frontends/program/first_look.hpp"

#include <fmt/core.h>

#include <csignal>

#include "common/interrupt.hpp"
#include "common/shell.hpp"
#include "profiler/analysis/intervals.hpp"
#include "profiler/stored/gather.hpp"
#include "tuner/profile/gpu_sharing.hpp"
#include "tuner/profile/recording.hpp"

namespace gtune::program {

FirstLook take_first_look(const Workbench& bench, const Devices& devices, Store& store,
                          const std::string& command_line, const Notify& notify) {
  const Spawn start = bench.start_of(0, 0);
  const std::string started_at = utc_now();
  // The GPU that the program uses is not yet known.
  const GpuLock lock{devices.gpus().front()};
  Profile profile =
      record_program({.command = start.command, .environment = start.environment, .hides_output = true});
  profile.program = command_of_words(bench.recipe().commands.front());
  if (profile.ending.signal == SIGINT || profile.ending.signal == SIGTERM) throw Interrupted{};
  if (profile.ending.signal != 0)
    throw InputError{fmt::format("the program was ended by signal {}", profile.ending.signal)};
  Trace& trace = profile.trace;
  for (const std::string& warning : trace.warnings) notify("Warning: " + warning);

  const auto is_kernel = [](const EventLabel& label) { return label.activity == Activity::kKernel; };
  FirstLook look{.wall_us = trace.duration_us(),
                 .kernel_us = in_us(duration_ns(windows_of(trace, is_kernel)))};
  const auto last = std::find_if(trace.events.rbegin(), trace.events.rend(),
                                 [&](const TraceEvent& event) { return is_kernel(trace.label_of(event)); });
  if (last == trace.events.rend()) {
    throw InputError{
        fmt::format("the program ran no kernel, and exited with status {}; check its arguments, and that it "
                    "is built for this GPU",
                    profile.ending.exit_status)};
  }
  if (profile.ending.exit_status != 0)
    notify(fmt::format("The program exits with status {}, and so must every patch.",
                       profile.ending.exit_status));

  DeviceInfo& device = trace.gpus.at(trace.lanes.at(last->lane).gpu.value()).device;
  try {
    devices.measure_peaks_once(device, store, std::ranges::any_of(trace.warnings, is_sharing_warning),
                               notify);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    notify(fmt::format("Warning: the peak rates of {} could not be measured: {}", device.name, error.what()));
  }
  look.gpu = device;
  look.analysis = analyse_program(trace, stored_peaks(store, trace), nullptr);
  look.run = store.save_profile({.command = command_line, .device = device, .started_at = started_at},
                                profile, look.analysis.steady.breakdown.value_or(TimeBreakdown{}));
  return look;
}

}  // namespace gtune::program
