#pragma once

#include <functional>
#include <optional>

#include "profiler/capture/code/annotated_cubin.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "profiler/capture/counters/pc_sampler.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Make one before a candidate's kernels are loaded. If the GPU cannot sample, it gives nothing.
class CallSampler {
 public:
  CallSampler() {
    try {
      sampler_.emplace();
    } catch (const CountersUnavailable&) {
      return;
    }
  }

  /// Call once. `run` must wait for the GPU.
  std::vector<PcSamples> samples_of(const std::function<void()>& run, double expected_us) try {
    if (!sampler_) return {};
    sampler_->start(expected_us);
    run();
    return sampler_->finish();
  } catch (const CountersUnavailable&) {
    sampler_.reset();
    return {};
  }

 private:
  std::optional<PcSampler> sampler_;
};

inline void add_sampled_code(const Code& code, const std::vector<PcSamples>& samples,
                             std::vector<KernelCounters>& kernels) {
  for (const Cubin& cubin : code) {
    const AnnotatedCubin annotated{cubin.image};
    for (KernelCounters& kernel : kernels) {
      const auto symbol = cubin.mangled.find(kernel.name);
      if (symbol == cubin.mangled.end()) continue;
      // The samples of a function that was not inlined do not tell which kernel called it.
      std::vector<PcSamples> own = samples;
      std::erase_if(
          own, [&](const PcSamples& some) { return kernels.size() > 1 && some.function != symbol->second; });
      kernel.code = annotated.code_of(symbol->second, own);
    }
  }
}

}  // namespace gtune
