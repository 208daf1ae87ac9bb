#include "profiler/capture/counters/counter_plan.hpp"

#include <cmath>
#include <string_view>

#include "db/records/metrics.hpp"
#include "profiler/capture/counters/counter_reader.hpp"

namespace gtune {
namespace {

std::vector<const char*> spellings_of(const char* usual) {
  std::vector spellings{usual};
  for (const metric::Alias& alias : metric::kAliases) {
    if (std::string_view{alias.usual} == usual) spellings.push_back(alias.other);
  }
  return spellings;
}

}  // namespace

CounterPlan::CounterPlan(const ProfilerApi& api, std::string chip, std::vector<std::uint8_t> availability)
    : api_{api}, chip_{std::move(chip)}, availability_{std::move(availability)} {
  if (accepts({metric::kAll.begin(), metric::kAll.end()})) {
    chip_names_ = usual_names_ = {metric::kAll.begin(), metric::kAll.end()};
  } else {
    for (const char* usual : metric::kAll) {
      for (const char* spelling : spellings_of(usual)) {
        if (!accepts({spelling})) continue;
        chip_names_.push_back(spelling);
        usual_names_.push_back(usual);
        break;
      }
    }
  }
  if (chip_names_.empty()) {
    throw CountersUnavailable{"CUPTI knows no hardware counters of the chip " + chip_ +
                              "; install a newer CUDA toolkit"};
  }
  host_ = host_with(chip_names_);

  auto size = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_.get();
  GTUNE_PROFILER_CALL(api_, cuptiProfilerHostGetConfigImageSize, &size);
  image_.resize(size.configImageSize);
  auto get = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params);
  get.pHostObject = host_.get();
  get.configImageSize = image_.size();
  get.pConfigImage = image_.data();
  GTUNE_PROFILER_CALL(api_, cuptiProfilerHostGetConfigImage, &get);
}

CounterPlan::Host CounterPlan::host_with(std::vector<const char*> metrics) const {
  auto make = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Host_Initialize_Params);
  make.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  make.pChipName = chip_.c_str();
  make.pCounterAvailabilityImage = availability_.empty() ? nullptr : availability_.data();
  GTUNE_PROFILER_CALL(api_, cuptiProfilerHostInitialize, &make);
  Host host{make.pHostObject, [&api = api_](CUpti_Profiler_Host_Object* object) {
              auto end = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Host_Deinitialize_Params);
              end.pHostObject = object;
              try {
                GTUNE_PROFILER_CALL(api, cuptiProfilerHostDeinitialize, &end);
              } catch (const CountersUnavailable&) {  // A failure here only leaks memory.
              }
            }};
  // Metrics that are added one by one take more passes.
  auto add = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  add.pHostObject = host.get();
  add.ppMetricNames = metrics.data();
  add.numMetrics = metrics.size();
  GTUNE_PROFILER_CALL(api_, cuptiProfilerHostConfigAddMetrics, &add);
  return host;
}

// One refused name ruins a host object, so each trial gets its own.
bool CounterPlan::accepts(std::vector<const char*> metrics) const {
  try {
    return host_with(std::move(metrics)) != nullptr;
  } catch (const CountersUnavailable&) {
    return false;
  }
}

Counters CounterPlan::evaluate(std::span<const std::uint8_t> data, std::size_t kernel) const {
  std::vector<const char*> names = chip_names_;
  std::vector<double> values(names.size());
  auto params = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  params.pHostObject = host_.get();
  params.pCounterDataImage = data.data();
  params.counterDataImageSize = data.size();
  params.rangeIndex = kernel;
  params.ppMetricNames = names.data();
  params.numMetrics = names.size();
  params.pMetricValues = values.data();
  GTUNE_PROFILER_CALL(api_, cuptiProfilerHostEvaluateToGpuValues, &params);
  Counters counters;
  for (std::size_t i = 0; i < values.size(); ++i) {
    // A unit that MIG instances share counts as NaN.
    if (std::isfinite(values[i])) counters[usual_names_[i]] = values[i];
  }
  return counters;
}

}  // namespace gtune
