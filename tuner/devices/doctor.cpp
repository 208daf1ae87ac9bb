#include <fmt/format.h>

#include <algorithm>

#include "common/child.hpp"
#include "common/phrases.hpp"
#include "common/units.hpp"
#include "kernels/probes/probes.hpp"
#include "profiler/capture/counter_rights.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/compile/kernel_builder.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/sweep/trial_runner.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {
namespace {

constexpr double kDoctorTimeoutS = 60;

class Doctor {
 public:
  Doctor(const Devices& devices, int ordinal, const Family& family)
      : devices_{devices},
        ordinal_{ordinal},
        family_{family},
        workload_{combine(family_, {{{97, 61}}, {}, {ElementType::kF32}, {2}}).front()},
        compiler_{start_compilers(kDoctorTimeoutS)} {}

  Diagnosis examine(const std::filesystem::path& file) {
    check("card", Health::kWarning, [&] {
      gpu_ = devices_.start_gpu(ordinal_)->describe();
      return fmt::format("{}, sm_{}, {}", gpu_->name, gpu_->compute_capability,
                         format_bytes(gpu_->memory_bytes));
    });
    if (gpu_) checkups_.push_back({"driver", Health::kOk, gpu_->driver + ", on " + gpu_->host});
    check("toolkit", Health::kFailed, [&] { return compile(); });
    look_for_compilers();
    check("CUPTI", Health::kWarning, [&] { return trace(); });
    if (gpu_) check_counters();
    check("database", Health::kFailed, [&] {
      if (!std::filesystem::exists(file)) return file.string() + " will be made by the first sweep";
      return fmt::format("{}, {}", file.string(),
                         counted(Store::open_for_reading(file).winners().size(), "winner"));
    });
    check("CPU run", Health::kFailed, [&] {
      const auto cpu = devices_.start_cpu();
      Config config = family_.default_config(workload_, cpu->describe());
      return verify(*cpu, {config});
    });
    if (gpu_ && candidate_)
      check("GPU run", Health::kFailed, [&] { return verify(*devices_.start_gpu(ordinal_), *candidate_); });
    return {checkups_, gpu_.has_value()};
  }

 private:
  template <class Test>
  void check(const std::string& name, Health otherwise, const Test& test) {
    try {
      checkups_.push_back({name, Health::kOk, test()});
    } catch (const std::exception& error) {
      checkups_.push_back({name, otherwise, error.what()});
    }
  }

  void look_for_compilers() {
    const std::optional<Nvcc> nvcc = find_nvcc();
    checkups_.push_back({"nvcc", nvcc ? Health::kOk : Health::kWarning,
                         nvcc ? nvcc->name + ", run as " + nvcc->program
                              : "not found; exported headers and specs with host code need it. Add the CUDA "
                                "toolkit's bin folder to PATH, or set GTUNE_NVCC"});
    const ToolResult host = run_tool({"g++", "-dumpfullversion"});
    checkups_.push_back({"host compiler", host.succeeded ? Health::kOk : Health::kWarning,
                         host.succeeded ? "g++ " + host.output : "g++ is not on PATH; nvcc needs it"});
  }

  void check_counters() {
    const std::optional<bool> allowed = counters_allowed();
    if (allowed.value_or(false)) return checkups_.push_back({"counters", Health::kOk, "allowed"});
    checkups_.push_back({"counters", Health::kWarning,
                         allowed ? "for administrators only, and tuning needs none; to allow them, load the "
                                   "driver with NVreg_RestrictProfilingToAdminUsers=0"
                                 : "no driver says who may read them; tuning needs none"});
  }

  std::string compile() {
    const DeviceInfo gpu = gpu_.value_or(nominal_gpu(90));
    const Config config =
        with_transfer(family_.default_config(workload_, gpu), {runtime::Mode::kPinned, workload_.batch});
    if (gpu_)
      probes_ =
          KernelBuilder{*compiler_, probe_sources(), gpu.compute_capability}.code(probes::all_kernels());
    candidate_ = compile_candidate(family_, workload_, config, gpu, *compiler_);
    return fmt::format("{} compiles for sm_{}", compiler_->name(), gpu.compute_capability);
  }

  std::string trace() {
    const std::string version = cupti_version();
    if (!gpu_ || !candidate_) return version + " loads";
    const auto tracer = devices_.start_tracer(ordinal_);
    tracer->prepare({workload_, 1, Cache::kWarm, probes_}, {});
    const Trace trace = tracer->trace({{*candidate_}, {}, kDoctorTimeoutS});
    if (std::ranges::count(trace.labels, Activity::kKernel, &EventLabel::activity) == 0) {
      throw std::runtime_error{
          version + " recorded no kernel; it may not match the driver, or another profiler is attached"};
    }
    return version + " traces";
  }

  std::string verify(Device& device, const Candidate& candidate) {
    device.prepare({workload_, 1, Cache::kWarm, probes_}, {});
    const Measurement result =
        device.measure({{candidate}, sampling_for(Stage::kSearch, TimedBy::kHost), kDoctorTimeoutS}).front();
    if (result.status != Status::kOk)
      throw std::runtime_error{fmt::format("{}: {}", name(result.status), result.reason)};
    return fmt::format("{} matches the reference", to_text(workload_));
  }

  const Devices& devices_;
  int ordinal_;
  const Family& family_;
  Workload workload_;
  std::unique_ptr<Compiler> compiler_;
  std::optional<DeviceInfo> gpu_;
  std::optional<Candidate> candidate_;
  Code probes_;
  std::vector<Checkup> checkups_;
};

}  // namespace

Diagnosis examine_machine(const Devices& devices, int gpu, const Family& family,
                          const std::filesystem::path& database) {
  return Doctor{devices, gpu, family}.examine(database);
}

}  // namespace gtune
