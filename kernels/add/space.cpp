#include "kernels/add/space.hpp"

namespace gtune::add {

Space gpu_space() {
  const Parameter block{"block", "threads in a block", {128, 256, 512, 1024}, kWarpSize, 1024};
  return {{"plain", "one pixel for each thread", {block}, {}},
          {"vectors",
           "16 bytes in each access, and several accesses for each thread",
           {block, {"loads", "vectors for each thread", {1, 2, 4}, 1, 4, true}},
           {}}};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  return {
      {"cpu",
       "threaded and vectorised",
       {threads_parameter(workload, cpu.processors),
        {"past_cache", "1 writes straight to memory, which saves reading the output first", {0, 1}, 0, 1}},
       {}}};
}

Tuning tuning_of(const Config& config) {
  const auto variant = variant_in<Variant>(config, "add");
  const Tuning defaults;
  return {variant, static_cast<int>(integer_or(config, "block", defaults.block)),
          static_cast<int>(integer_or(config, "loads", defaults.loads))};
}

}  // namespace gtune::add
