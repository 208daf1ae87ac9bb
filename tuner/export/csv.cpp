#include "tuner/export/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tuner/sweep/report.hpp"

namespace gtune {
namespace {

std::string cell(std::string_view text) {
  const bool looks_like_formula = text.find_first_of("=+-@\t\r") == 0;
  if (!looks_like_formula && text.find_first_of(",\"\r\n") == std::string_view::npos)
    return std::string{text};
  std::string quoted = looks_like_formula ? "\"'" : "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

constexpr std::string_view kFirstColumns = "device,family,width,height,precision,batch,";
constexpr std::string_view kLastColumns =
    "stage,cache,status,time_us,frame_us,low_us,high_us,samples,stop,error,registers,spill_bytes,"
    "device_bytes,sm_clock_mhz,throttling,measured_at,reason,trial";
/// These follow only if some size is not just a width and a height. v_trials has the same two.
constexpr std::string_view kAxesColumns = ",depth,axes";

/// Readers by name would see only one of two columns that are called the same.
std::string heading(const std::string& name, const std::string& last_columns) {
  const bool is_taken =
      fmt::format(",{}{},", kFirstColumns, last_columns).find("," + name + ",") != std::string::npos;
  return cell(is_taken ? "kernel_" + name : name);
}

template <class Number>
std::string number(const std::optional<Number>& value) {
  return value ? fmt::format("{:.6g}", static_cast<double>(*value)) : "";
}

std::string value_cell(const Values& values, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) return "";
  return std::holds_alternative<std::string>(found->second) ? cell(brief(found->second))
                                                            : to_text(found->second);
}

/// The most that any of the trial's kernels has.
std::optional<int> most(const Trial& trial, std::optional<int> KernelReport::*figure) {
  std::optional<int> largest;
  for (const KernelReport& kernel : trial.kernels) largest = std::max(largest, kernel.*figure);
  return largest;
}

}  // namespace

std::string trials_to_csv(const std::vector<DeviceTrial>& trials) {
  std::set<std::string> settings;
  std::set<std::string> parameters;
  for (const auto& [device, trial] : trials) {
    for (const auto& [name, value] : trial.workload.settings) settings.insert(name);
    for (const auto& [name, value] : trial.config) parameters.insert(name);
  }

  const bool with_axes = std::ranges::any_of(trials, [](const DeviceTrial& entry) {
    return entry.trial.workload.size.is_known() && !entry.trial.workload.size.is_image();
  });
  const std::string last_columns = fmt::format("{}{}", kLastColumns, with_axes ? kAxesColumns : "");

  std::string csv{kFirstColumns};
  for (const std::string& name : settings) csv += heading(name, last_columns) + ',';
  for (const std::string& name : parameters) csv += heading(name, last_columns) + ',';
  csv += last_columns + '\n';

  for (const auto& [device, trial] : trials) {
    const Workload& workload = trial.workload;
    const Measurement& result = trial.result;
    const Timing& timing = result.timing;
    csv += fmt::format("{},{},{},{},{},{},", cell(device.name), cell(workload.family), workload.size.width(),
                       workload.size.height(), is_of_family(workload) ? name(workload.precision) : "",
                       workload.batch);
    for (const std::string& name : settings) csv += value_cell(workload.settings, name) + ',';
    for (const std::string& name : parameters) csv += value_cell(trial.config, name) + ',';
    csv += fmt::format("{},{},{},", name(trial.stage), name(trial.cache), name(result.status));
    csv += result.status != Status::kOk
               ? ",,,,,,"
               : fmt::format("{:.6g},{:.6g},{:.6g},{:.6g},{},{},", timing.median_us, frame_us(trial),
                             timing.low_us, timing.high_us, timing.samples_us.size(), name(timing.stop));
    csv += fmt::format(
        "{},{},{},{},{},{},{},{},{}", number(result.error), number(most(trial, &KernelReport::registers)),
        number(most(trial, &KernelReport::spill_bytes)), result.device_bytes,
        number(result.conditions.sm_clock_mhz), cell(result.conditions.throttling.value_or("")),
        cell(trial.measured_at), cell(result.reason),
        trial.id == TrialId{} ? "" : std::to_string(static_cast<std::int64_t>(trial.id)));
    if (with_axes) csv += fmt::format(",{},{}", workload.size.length_at(2), cell(axes_text(workload.size)));
    csv += '\n';
  }
  return csv;
}

}  // namespace gtune
