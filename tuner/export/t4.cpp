#include "tuner/export/formats.hpp"

#include <array>
#include <charconv>
#include <set>
#include <sstream>

#include "db/records/json_support.hpp"
#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune {
namespace {

/// Everything that identifies a trial, apart from the parameters of its kernel.
Values context_of(const DeviceTrial& entry) {
  const Workload& workload = entry.trial.workload;
  Values values = workload.settings;
  values.insert({{"device_name", entry.device.name}, {"batch", workload.batch}});
  for (const auto& [axis, length] : workload.size.axes()) values.emplace(axis, length);
  if (workload.size.is_known() && !workload.size.is_image())
    values.emplace(kAxesKey, axes_text(workload.size));
  if (is_of_family(workload))
    values.insert({{"precision", std::string{name(workload.precision)}},
                   {"cache", std::string{name(entry.trial.cache)}}});
  const Config kernel = kernel_part(entry.trial.config);
  for (const auto& [parameter, value] : entry.trial.config) {
    if (parameter == "variant" || !kernel.contains(parameter)) values.emplace(parameter, value);
  }
  return values;
}

Json result_of(const Trial& trial, const Values& configuration) {
  constexpr std::array kInvalidities{"correct",     "constraints", "compile",
                                     "correctness", "runtime",     "timeout"};
  const Measurement& result = trial.result;
  Json runtimes = Json::array();
  for (const double sample_us : result.timing.samples_us) runtimes.push_back(sample_us / 1e3);
  Json json{{"configuration", to_json_object(configuration)},
            {"times", {{"runtimes", runtimes}}},
            {"invalidity", kInvalidities.at(static_cast<std::size_t>(result.status))},
            {"correctness", result.status == Status::kOk ? 1 : 0},
            {"objectives", {"time"}},
            {"measurements", Json::array()}};
  if (!trial.measured_at.empty()) json["timestamp"] = trial.measured_at;
  if (result.status == Status::kOk)
    json["measurements"].push_back(
        {{"name", "time"}, {"value", result.timing.median_us / 1e3}, {"unit", "ms"}});
  return json;
}

}  // namespace

std::string axes_text(const Size& size) {
  std::string text;
  for (const auto& [axis, length] : size.axes())
    text += (text.empty() ? "" : " ") + axis + "=" + std::to_string(length);
  return text;
}

std::optional<Size> parse_axes(const std::string& text) {
  std::vector<Axis> axes;
  std::istringstream items{text};
  for (std::string item; items >> item;) {
    const std::size_t equals = item.find('=');
    if (equals == 0 || equals == std::string::npos) return std::nullopt;
    Axis& axis = axes.emplace_back(Axis{item.substr(0, equals), 0});
    std::from_chars(item.data() + equals + 1, item.data() + item.size(), axis.length);
    if (axis.length < 1) return std::nullopt;
  }
  if (axes.empty() || axes.size() > kMaxAxes) return std::nullopt;
  Size size{std::move(axes)};
  return axes_text(size) == text ? std::optional{std::move(size)} : std::nullopt;
}

std::string trials_to_t4(const std::vector<DeviceTrial>& trials, std::size_t& rows) {
  Values common = context_of(trials.at(0));
  for (const DeviceTrial& entry : trials) {
    const Values own = context_of(entry);
    std::erase_if(common, [&](const auto& value) {
      return !own.contains(value.first) || own.at(value.first) != value.second;
    });
  }
  std::map<Values, const Trial*> latest;
  for (const DeviceTrial& entry : trials) {
    Values configuration = entry.trial.config;
    configuration.merge(context_of(entry));
    std::erase_if(configuration, [&](const auto& value) {
      return common.contains(value.first) && common.at(value.first) == value.second;
    });
    latest[configuration] = &entry.trial;
  }
  Json metadata = to_json_object(common);
  metadata.update({{"timeunit", "milliseconds"}, {"kernel_name", trials.front().trial.workload.family}});
  std::set<std::string> varying_keys;
  for (const DeviceTrial& entry : trials) {
    for (const auto& [name, value] : entry.trial.workload.settings) {
      if (!common.contains(name)) varying_keys.insert(name);
    }
    const Size& size = entry.trial.workload.size;
    if (!size.is_known() || size.is_image() || common.contains(kAxesKey)) continue;
    varying_keys.insert(kAxesKey);
    for (const Axis& axis : size.axes()) {
      if (!common.contains(axis.name)) varying_keys.insert(axis.name);
    }
  }
  if (!varying_keys.empty()) metadata["workload_keys"] = varying_keys;
  Json results = Json::array();
  for (const auto& [configuration, trial] : latest) results.push_back(result_of(*trial, configuration));
  rows = results.size();
  return json_text({{"schema_version", "1.0.0"}, {"metadata", metadata}, {"results", results}}, 1) + '\n';
}

}  // namespace gtune
