// The code that all built-in families share.
#pragma once

#include "kernels/built_in.hpp"
#include "kernels/interface.hpp"
#include "kernels/parameter_table.hpp"

namespace gtune {

// gtune_add_family generates these.
const SourceTree& smooth_sources();
const SourceTree& conv_sources();
const SourceTree& reduce_sources();
const SourceTree& histogram_sources();
const SourceTree& add_sources();
const SourceTree& enhance_sources();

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

/// The value of a setting whose choices are the names of an enum.
template <NamedEnum Enum>
Enum setting_or(const Workload& workload, const std::string& setting, Enum absent) {
  const auto found = workload.settings.find(setting);
  return found == workload.settings.end() ? absent : from_name<Enum>(to_text(found->second)).value_or(absent);
}

/// Runs the family's `reference(problem, items, in, out)`.
template <class Problem>
CpuJob reference_job(const Problem& problem) {
  return [problem](const runtime::Buffers& data, std::int64_t items) {
    reference(problem, items, data.inputs[0], data.outputs[0]);
  };
}

/// How a family is tuned on one kind of device.
template <class Tuning>
struct Tunables {
  ParameterTable<Tuning> parameters;
  Space (*space)(const Workload&, const DeviceInfo&);
  /// On a CPU, this holds only the values that differ from those of a default Tuning.
  Config baseline;
};

/// What a family's exported header needs beside NAME/plan.hpp.
struct ExportedPlan {
  std::string example;  ///< A declaration of `plan`, for the header's opening comment.
  /// C++ that initialises the members of a `Tuned` row before its tuning.
  std::string (*key_of)(const Workload&);
  std::vector<runtime::Job> (*default_jobs)(ElementType);  ///< See Launcher::defaults.
};

/// A family with kernels for a GPU and a version for a CPU. It finds these functions in the family's
/// namespace:
/// - `job_of(problem, tuning)` and `default_tuning(problem)`, from NAME/enqueue.hpp
/// - `cpu_job_of(problem, cpu_config)`, from NAME/cpu/NAME_cpu.hpp
template <class Problem, class Tuning, class CpuConfig>
class BuiltInFamily : public Family {
 public:
  struct Parts {
    /// The launcher and the interface are added to it, as are enqueue.hpp and the files of the CPU version.
    Description description;
    /// The header of the CPU version is added to it. By default, `problem` is the family's Problem, and `cpu`
    /// calls cpu_job_of.
    Interface interface;
    Problem (*problem_of)(const Workload&);
    Task (*task_of)(const Workload&);
    Tunables<Tuning> gpu;
    Tunables<CpuConfig> cpu;
    ExportedPlan plan;
  };

  explicit BuiltInFamily(Parts parts) : Family{parts.description}, parts_{std::move(parts)} {
    const std::string folder = "kernels/" + name();
    description_.gpu_files.push_back(folder + "/enqueue.hpp");
    for (const auto& [file, text] : sources().files()) {
      if (file.find("/cpu/") != std::string::npos) description_.cpu_files.push_back(file);
    }
    const auto row = [this](const Workload& workload, const Config& config) {
      return parts_.plan.key_of(workload) + ", " + initializer_of(tuning_of(config));
    };
    description_.launcher = Launcher{folder + "/plan.hpp", usage(), row, parts_.plan.default_jobs};

    Interface& interface = parts_.interface;
    interface.includes.push_back(folder + "/cpu/" + name() + "_cpu.hpp");
    if (interface.problem_type.empty()) interface.problem_type = name() + "::Problem";
    if (interface.cpu.empty())
      interface.cpu = "return " + name() + "::cpu_job_of(problem, {.threads = threads});";
    description_.interface = &interface;
  }

  [[nodiscard]] Task task(const Workload& workload) const final { return parts_.task_of(workload); }
  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const final {
    return (device.kind == DeviceKind::kGpu ? parts_.gpu.space : parts_.cpu.space)(workload, device);
  }
  [[nodiscard]] Config baseline(const DeviceInfo& device) const final {
    if (device.kind == DeviceKind::kGpu) return parts_.gpu.baseline;
    Config config = parts_.cpu.baseline;
    config.merge(parts_.cpu.parameters.values_of({}));
    return on_all_processors(config, device);
  }
  [[nodiscard]] Config default_config(const Workload& workload, const DeviceInfo& device) const final {
    if (device.kind != DeviceKind::kGpu) return on_all_processors(cpu_defaults(workload), device);
    return without_unused(values_of(default_tuning(parts_.problem_of(workload))),
                          parts_.gpu.space(workload, smallest_gpu()));
  }
  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const final {
    return job_of(parts_.problem_of(workload), tuning_of(config));
  }
  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const final {
    return cpu_job_of(parts_.problem_of(workload), parts_.cpu.parameters.tuning_of(config));
  }

 protected:
  // A family overrides these three if its Tuning has members that are not in its table.
  [[nodiscard]] virtual Tuning tuning_of(const Config& config) const {
    return parts_.gpu.parameters.tuning_of(config);
  }
  [[nodiscard]] virtual Values values_of(const Tuning& tuning) const {
    return parts_.gpu.parameters.values_of(tuning);
  }
  [[nodiscard]] virtual std::string initializer_of(const Tuning& tuning) const {
    return parts_.gpu.parameters.initializer_of(tuning);
  }

  [[nodiscard]] virtual Values cpu_defaults(const Workload& /*workload*/) const {
    return parts_.cpu.parameters.values_of({});
  }

 private:
  static Config on_all_processors(Config config, const DeviceInfo& cpu) {
    config.insert({{"variant", kCpuVariant}, {"threads", cpu.processors}});
    return config;
  }

  [[nodiscard]] std::string usage() const {
    std::string on_gpu = "\ncudaError_t on_gpu = plan.run(";
    std::string on_host = "\ncudaError_t on_host = plan.run_host(";
    for (const Interface::Buffer& buffer : parts_.interface.buffers) {
      on_gpu += "device_" + buffer.name + ", ";
      on_host += buffer.name + ", ";
    }
    return parts_.plan.example + on_gpu + "stream);" + on_host + "frames);";
  }

  Parts parts_;
};

}  // namespace gtune
