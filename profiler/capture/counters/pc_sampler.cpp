#include "profiler/capture/counters/pc_sampler.hpp"

#include <cupti_pcsampling.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "profiler/capture/ask_driver.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "profiler/capture/counters/profiler_api.hpp"

#define GTUNE_SAMPLER_PARAMS(type) \
  type { .size = type##Size, .ctx = context }

namespace gtune {
namespace {

/// As a power of two, in cycles. Each multiprocessor takes some thousand samples, and above this rate the
/// hardware drops many.
std::uint32_t period_for(double expected_us) {
  constexpr double kCyclesBetweenSamplesPerUs = 1.5;
  return static_cast<std::uint32_t>(
      std::clamp(std::log2(std::max(1.0, expected_us * kCyclesBetweenSamplesPerUs)), 7.0, 24.0));
}

}  // namespace

struct PcSampler::State {
  static constexpr std::size_t kInstructionsAtOnce = 2048;

  explicit State(CUcontext given) : context{given} {
    if (context == nullptr && !ask_driver("cuCtxGetCurrent", &context))
      throw CountersUnavailable{"sampling needs a GPU that is in use"};
    auto enable = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingEnableParams);
    GTUNE_PROFILER_CALL(api, cuptiPCSamplingEnable, &enable);
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    auto disable = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingDisableParams);
    try {
      GTUNE_PROFILER_CALL(api, cuptiPCSamplingDisable, &disable);
    } catch (const CountersUnavailable&) {  // The next use of the counters reports the failure.
    }
  }

  /// Each reason has a twin that counts only the cycles in which no other warp issued.
  void find_reasons() {
    std::size_t count = 0;
    auto how_many = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingGetNumStallReasonsParams);
    how_many.numStallReasons = &count;
    GTUNE_PROFILER_CALL(api, cuptiPCSamplingGetNumStallReasons, &how_many);
    std::vector<std::uint32_t> indices(count);
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> names(count);
    std::vector<char*> texts;
    for (auto& name : names) texts.push_back(name.data());
    auto list = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingGetStallReasonsParams);
    list.numStallReasons = count;
    list.stallReasonIndex = indices.data();
    list.stallReasons = texts.data();
    GTUNE_PROFILER_CALL(api, cuptiPCSamplingGetStallReasons, &list);
    constexpr std::string_view kPrefix = "smsp__pcsamp_warps_issue_stalled_";
    for (std::size_t i = 0; i < count; ++i) {
      if (const std::string_view name = texts[i]; name.starts_with(kPrefix) && !name.ends_with("_not_issued"))
        reasons[indices[i]] = name.substr(kPrefix.size());
    }
    every_reason = std::move(indices);
  }

  void start(std::uint32_t period) {
    constexpr std::size_t kHardwareBytes = 64 << 20;
    stalls.resize(kInstructionsAtOnce * every_reason.size());
    for (std::size_t i = 0; i < kInstructionsAtOnce; ++i)
      instructions.push_back(
          {.size = sizeof(CUpti_PCSamplingPCData), .stallReason = &stalls[i * every_reason.size()]});
    data = {.size = sizeof data, .collectNumPcs = instructions.size(), .pPcData = instructions.data()};

    std::vector<CUpti_PCSamplingConfigurationInfo> settings;
    const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
      return settings.emplace_back(CUpti_PCSamplingConfigurationInfo{.attributeType = type}).attributeData;
    };
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {period};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON).stallReasonData = {every_reason.size(),
                                                                                   every_reason.data()};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
        CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {&data};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {
        kHardwareBytes};
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_WORKER_THREAD_PERIODIC_SLEEP_SPAN)
        .workerThreadPeriodicSleepSpanData = {5};
    auto configure = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingConfigurationInfoParams);
    configure.numAttributes = settings.size();
    configure.pPCSamplingConfigurationInfo = settings.data();
    GTUNE_PROFILER_CALL(api, cuptiPCSamplingSetConfigurationAttribute, &configure);
    auto begin = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingStartParams);
    GTUNE_PROFILER_CALL(api, cuptiPCSamplingStart, &begin);
  }

  void take_samples(std::vector<PcSamples>& samples) const {
    for (const CUpti_PCSamplingPCData& instruction : std::span{instructions}.first(data.totalNumPcs)) {
      for (const auto& [index, count] : std::span{instruction.stallReason, instruction.stallReasonCount}) {
        if (count > 0 && reasons.contains(index) && instruction.functionName != nullptr)
          samples.push_back({instruction.cubinCrc, instruction.functionName, instruction.pcOffset,
                             reasons.at(index), count});
      }
    }
  }

  /// Stopping fills the buffer for the first time.
  std::vector<PcSamples> stop() {
    auto end = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingStopParams);
    GTUNE_PROFILER_CALL(api, cuptiPCSamplingStop, &end);
    std::vector<PcSamples> samples;
    for (take_samples(samples); data.remainingNumPcs > 0 && data.totalNumPcs > 0; take_samples(samples)) {
      auto more = GTUNE_SAMPLER_PARAMS(CUpti_PCSamplingGetDataParams);
      more.pcSamplingData = &data;
      GTUNE_PROFILER_CALL(api, cuptiPCSamplingGetData, &more);
    }
    return samples;
  }

  ProfilerApi api;
  CUcontext context;
  std::map<std::uint32_t, std::string> reasons;
  std::vector<std::uint32_t> every_reason;
  std::vector<CUpti_PCSamplingStallReason> stalls;
  std::vector<CUpti_PCSamplingPCData> instructions;
  CUpti_PCSamplingData data{};
};

PcSampler::PcSampler(CUcontext context) : state_{std::make_unique<State>(context)} {}

void PcSampler::start(double expected_us) {
  state_->find_reasons();
  state_->start(period_for(expected_us));
}

PcSampler::~PcSampler() = default;

std::vector<PcSamples> PcSampler::finish() {
  const std::unique_ptr<State> state = std::move(state_);
  return state->stop();
}

std::uint64_t PcSampler::checksum_of(std::string_view cubin) {
  CUpti_GetCubinCrcParams checksum{
      .size = CUpti_GetCubinCrcParamsSize, .cubinSize = cubin.size(), .cubin = cubin.data()};
  GTUNE_PROFILER_CALL(ProfilerApi{}, cuptiGetCubinCrc, &checksum);
  return checksum.cubinCrc;
}

}  // namespace gtune
