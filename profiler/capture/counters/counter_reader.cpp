#include "profiler/capture/counters/counter_reader.hpp"

#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>

#include <algorithm>

#include "profiler/capture/counters/counter_plan.hpp"

namespace gtune {
namespace {

/// Asks the driver that the process has loaded. These symbols keep their first signatures in every release.
template <class Answer>
Answer answer_of(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto function =
      reinterpret_cast<CUresult (*)(Answer*)>(driver != nullptr ? dlsym(driver, name) : nullptr);
  Answer answer{};
  if (function == nullptr || function(&answer) != CUDA_SUCCESS) {
    throw CountersUnavailable{"hardware counters need a GPU that is in use; run `gtune doctor`"};
  }
  return answer;
}

CounterPlan plan_for(const ProfilerApi& api, CUcontext context) {
  const auto gpu = answer_of<CUdevice>("cuCtxGetDevice");
  auto initialize = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Initialize_Params);
  GTUNE_PROFILER_CALL(api, cuptiProfilerInitialize, &initialize);

  auto support = GTUNE_PROFILER_PARAMS(CUpti_Profiler_DeviceSupported_Params);
  support.cuDevice = gpu;
  support.api = CUPTI_PROFILER_RANGE_PROFILING;
  GTUNE_PROFILER_CALL(api, cuptiProfilerDeviceSupported, &support);
  if (support.isSupported != CUPTI_PROFILER_CONFIGURATION_SUPPORTED) {
    throw CountersUnavailable{why_no_counters(CUPTI_ERROR_NOT_SUPPORTED, "CUPTI does not support it")};
  }

  auto chip = GTUNE_PROFILER_PARAMS(CUpti_Device_GetChipName_Params);
  chip.deviceIndex = static_cast<std::size_t>(gpu);
  GTUNE_PROFILER_CALL(api, cuptiDeviceGetChipName, &chip);

  auto available = GTUNE_PROFILER_PARAMS(CUpti_Profiler_GetCounterAvailability_Params);
  available.ctx = context;
  GTUNE_PROFILER_CALL(api, cuptiProfilerGetCounterAvailability, &available);
  std::vector<std::uint8_t> availability(available.counterAvailabilityImageSize);
  available.pCounterAvailabilityImage = availability.data();
  GTUNE_PROFILER_CALL(api, cuptiProfilerGetCounterAvailability, &available);
  return {api, chip.pChipName, std::move(availability)};
}

}  // namespace

struct CounterReader::State {
  CUcontext context = answer_of<CUcontext>("cuCtxGetCurrent");
  ProfilerApi api;
  CounterPlan plan = plan_for(api, context);
  std::vector<std::uint8_t> data;
  /// Holds the GPU's counters. A call that fails drops it, so that the next count starts afresh.
  std::shared_ptr<CUpti_RangeProfiler_Object> profiler;

  [[nodiscard]] std::shared_ptr<CUpti_RangeProfiler_Object> enable() const {
    auto params = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_Enable_Params);
    params.ctx = context;
    GTUNE_PROFILER_CALL(api, cuptiRangeProfilerEnable, &params);
    return {params.pRangeProfilerObject, [this](CUpti_RangeProfiler_Object* object) {
              auto disable = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_Disable_Params);
              disable.pRangeProfilerObject = object;
              try {
                GTUNE_PROFILER_CALL(api, cuptiRangeProfilerDisable, &disable);
              } catch (const CountersUnavailable&) {  // The next count reports the failure.
              }
            }};
  }

  void clear_data(CUpti_RangeProfiler_Object* object) {
    std::vector<const char*> metrics = plan.metrics();
    auto size = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params);
    size.pRangeProfilerObject = object;
    size.pMetricNames = metrics.data();
    size.numMetrics = metrics.size();
    size.maxNumOfRanges = kMostKernels;
    size.maxNumRangeTreeNodes = kMostKernels;
    GTUNE_PROFILER_CALL(api, cuptiRangeProfilerGetCounterDataSize, &size);
    data.assign(size.counterDataSize, 0);
    auto clear = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params);
    clear.pRangeProfilerObject = object;
    clear.counterDataSize = data.size();
    clear.pCounterData = data.data();
    GTUNE_PROFILER_CALL(api, cuptiRangeProfilerCounterDataImageInitialize, &clear);
  }
};

CounterReader::CounterReader() : state_{std::make_unique<State>()} {}

CounterReader::~CounterReader() = default;

std::vector<Counters> CounterReader::count(const std::function<void()>& work) {
  start();
  try {
    work();
  } catch (...) {
    try {
      (void)finish();
    } catch (const CountersUnavailable&) {  // The work's own exception is more informative.
    }
    throw;
  }
  return finish();
}

void CounterReader::start() {
  auto profiler = state_->profiler ? std::move(state_->profiler) : state_->enable();
  state_->clear_data(profiler.get());

  auto config = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_SetConfig_Params);
  config.pRangeProfilerObject = profiler.get();
  config.configSize = state_->plan.image().size();
  config.pConfig = state_->plan.image().data();
  config.counterDataImageSize = state_->data.size();
  config.pCounterDataImage = state_->data.data();
  config.range = CUPTI_AutoRange;
  config.replayMode = CUPTI_KernelReplay;
  config.maxRangesPerPass = kMostKernels;
  config.numNestingLevels = 1;
  config.minNestingLevel = 1;
  config.targetNestingLevel = 1;
  GTUNE_PROFILER_CALL(state_->api, cuptiRangeProfilerSetConfig, &config);

  auto begin = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_Start_Params);
  begin.pRangeProfilerObject = profiler.get();
  GTUNE_PROFILER_CALL(state_->api, cuptiRangeProfilerStart, &begin);
  state_->profiler = std::move(profiler);
}

std::vector<Counters> CounterReader::finish() {
  auto profiler = std::move(state_->profiler);
  auto stop = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_Stop_Params);
  stop.pRangeProfilerObject = profiler.get();
  GTUNE_PROFILER_CALL(state_->api, cuptiRangeProfilerStop, &stop);

  auto decode = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_DecodeData_Params);
  decode.pRangeProfilerObject = profiler.get();
  GTUNE_PROFILER_CALL(state_->api, cuptiRangeProfilerDecodeData, &decode);

  auto info = GTUNE_PROFILER_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params);
  info.pCounterDataImage = state_->data.data();
  info.counterDataImageSize = state_->data.size();
  GTUNE_PROFILER_CALL(state_->api, cuptiRangeProfilerGetCounterDataInfo, &info);

  std::vector<Counters> kernels;
  for (std::size_t i = 0; i < std::min(info.numTotalRanges, kMostKernels); ++i) {
    kernels.push_back(state_->plan.evaluate(state_->data, i));
  }
  state_->profiler = std::move(profiler);
  return kernels;
}

void CounterReader::release() { state_->profiler.reset(); }

}  // namespace gtune
