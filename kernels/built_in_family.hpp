// The code that all built-in families share.
#pragma once

#include "kernels/family.hpp"
#include "kernels/parameter_table.hpp"

namespace gtune {

constexpr const char* kCpuVariant = "cpu";

inline bool is_cpu_config(const Config& config) { return config.at("variant") == Value{kCpuVariant}; }

/// The space of a CPU version, which has one variant. Its first parameter is the number of threads.
inline Space cpu_space_with(std::string summary, const Workload& workload, const DeviceInfo& cpu,
                            std::vector<Parameter> parameters = {},
                            std::vector<Constraint> constraints = {}) {
  parameters.insert(parameters.begin(), threads_parameter(workload, cpu.processors));
  return {{kCpuVariant, std::move(summary), std::move(parameters), std::move(constraints)}};
}

/// The limits that every supported GPU meets. Use it where the answer does not depend on the GPU.
inline DeviceInfo smallest_gpu() {
  return {.kind = DeviceKind::kGpu, .processors = 1, .shared_bytes_per_block = 48 << 10};
}

/// Removes the parameters that the configuration's variant does not use in this space.
inline Config without_unused(Config config, const Space& space) {
  const auto variant = std::ranges::find(space, to_text(config.at("variant")), &VariantSpace::name);
  if (variant == space.end()) throw std::logic_error{"the space lacks the variant of " + to_text(config)};
  std::erase_if(config, [&](const auto& entry) {
    const auto parameter = std::ranges::find(variant->parameters, entry.first, &Parameter::name);
    return entry.first != "variant" && (parameter == variant->parameters.end() || parameter->values.empty());
  });
  return config;
}

/// How a family runs on one kind of device.
template <class Job>
struct Implementation {
  Space (*space)(const Workload&, const DeviceInfo&);
  /// On a CPU, the baseline and the default get the variant `cpu` and one thread for each processor.
  Config baseline;
  /// The default configuration. On a GPU it may include parameters that its variant ignores. On a CPU it may
  /// be null, which leaves every parameter at the default of its member.
  Values (*defaults)(const Workload&);
  Job (*job)(const Workload&, const Config&);
};

/// A family with kernels for a GPU and a version for a CPU.
class BuiltInFamily : public Family {
 public:
  BuiltInFamily(Description described, Task (*task_of)(const Workload&), Implementation<runtime::Job> gpu,
                Implementation<CpuJob> cpu)
      : Family{std::move(described)}, task_of_{task_of}, gpu_{std::move(gpu)}, cpu_{std::move(cpu)} {}

  [[nodiscard]] Task task(const Workload& workload) const final { return task_of_(workload); }
  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const final {
    return (device.kind == DeviceKind::kGpu ? gpu_.space : cpu_.space)(workload, device);
  }
  [[nodiscard]] Config baseline(const DeviceInfo& device) const final {
    return device.kind == DeviceKind::kGpu ? gpu_.baseline : on_all_processors(cpu_.baseline, device);
  }
  [[nodiscard]] Config default_config(const Workload& workload, const DeviceInfo& device) const final {
    if (device.kind == DeviceKind::kGpu)
      return without_unused(gpu_.defaults(workload), gpu_.space(workload, smallest_gpu()));
    return on_all_processors(cpu_.defaults != nullptr ? cpu_.defaults(workload) : Values{}, device);
  }
  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const final {
    return gpu_.job(workload, config);
  }
  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const final {
    return cpu_.job(workload, config);
  }

 private:
  static Config on_all_processors(Config config, const DeviceInfo& cpu) {
    config.insert({{"variant", kCpuVariant}, {"threads", cpu.processors}});
    return config;
  }

  Task (*task_of_)(const Workload&);
  Implementation<runtime::Job> gpu_;
  Implementation<CpuJob> cpu_;
};

}  // namespace gtune
