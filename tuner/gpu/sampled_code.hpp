#pragma once

#include <functional>

#include "profiler/capture/code/annotated_cubin.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "profiler/capture/counters/pc_sampler.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Samples `run`, which must wait for the GPU, and gives each counted kernel its code with those samples. A
/// GPU that cannot sample leaves the kernels as they are.
inline void add_sampled_code(const Code& code, double expected_us, const std::function<void()>& run,
                             std::vector<KernelCounters>& kernels) try {
  PcSampler sampler{expected_us};
  run();
  const std::vector<PcSamples> samples = sampler.finish();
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
} catch (const CountersUnavailable&) {
  return;
}

}  // namespace gtune
