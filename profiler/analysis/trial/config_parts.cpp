#include "profiler/analysis/trial/config_parts.hpp"

#include <algorithm>
#include <array>

namespace gtune {
namespace {

constexpr std::array kPipelineNames{"memory", "chunk", "streams", "graph", "copy_threads", "pieces"};

Values all_values(const Trial& trial) {
  const Workload& workload = trial.workload;
  Values values = trial.config;
  values.insert(workload.settings.begin(), workload.settings.end());
  values["family"] = workload.family;
  values["size"] = to_text(workload.size);
  values["precision"] = std::string{name(workload.precision)};
  values["batch"] = workload.batch;
  values["cache"] = std::string{name(trial.cache)};
  return values;
}

bool is_one_chunk(const Trial& trial) {
  return integer_or(trial.config, "chunk", trial.workload.batch) == trial.workload.batch;
}

/// A mode without these parameters behaves as if it had these values.
bool is_implied(const ConfigDifference& difference) {
  const std::string both = difference.name + '=' + difference.from + difference.to;
  return both == "streams=1" || both == "graph=0" || both == "pieces=1";
}

}  // namespace

Config kernel_part(Config config) {
  for (const char* name : kPipelineNames) config.erase(name);
  return config;
}

bool makes_round_trips(const Trial& trial) {
  return trial.config.contains("variant") && trial.config.at("variant") == Value{"round_trips"};
}

bool same_kernel(const Trial& a, const Trial& b) { return kernel_part(a.config) == kernel_part(b.config); }

bool same_transfer(const Trial& a, const Trial& b) {
  return std::ranges::none_of(differences(a, b), [](const ConfigDifference& difference) {
    return std::ranges::count(kPipelineNames, difference.name) > 0;
  });
}

std::vector<ConfigDifference> differences(const Trial& from, const Trial& to) {
  std::map<std::string, ConfigDifference> by_name;
  for (const auto& [name, value] : all_values(from)) by_name[name].from = brief(value);
  for (const auto& [name, value] : all_values(to)) by_name[name].to = brief(value);
  if (is_one_chunk(from) && is_one_chunk(to)) by_name.erase("chunk");

  std::vector<ConfigDifference> found;
  for (auto& [name, difference] : by_name) {
    difference.name = name;
    if (difference.from != difference.to && !is_implied(difference)) found.push_back(difference);
  }
  std::ranges::stable_partition(
      found, [](const ConfigDifference& one) { return one.name == "variant" || one.name == "memory"; });
  return found;
}

std::string changes(const Trial& from, const Trial& to) {
  std::string text;
  for (const ConfigDifference& difference : differences(from, to)) {
    if (!difference.to.empty()) text += (text.empty() ? "" : " ") + difference.name + '=' + difference.to;
  }
  return text;
}

}  // namespace gtune
