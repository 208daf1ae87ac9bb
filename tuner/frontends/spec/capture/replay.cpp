#include "tuner/frontends/spec/capture/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/text.hpp"
#include "kernels/probes/probes.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"
#include "profiler/capture/demangle.hpp"
#include "tuner/frontends/spec/capture/cpp_names.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune::spec::capture {
namespace {

/// Empty if the module has no such function.
std::string_view machine_code_of(std::string_view cubin, const std::string& symbol) {
  const std::vector<CubinSymbol> symbols = symbols_of_cubin(cubin);
  const auto found = std::ranges::find(symbols, symbol, &CubinSymbol::name);
  return found != symbols.end() ? found->contents : "";
}

}  // namespace

Replayer::Replayer(Device& device, DeviceInfo gpu, Compiler& compiler, const LaunchFolder& recording,
                   double expected_us)
    : device_{device},
      gpu_{std::move(gpu)},
      compiler_{compiler},
      launch_{recording.read().value()},
      original_{read_or_empty(recording.cubin())},
      expected_us_{expected_us} {}

std::optional<Nvcc> Replayer::compiler_for(CapturedSpec spec) {
  for (const CapturedBuffer& buffer : spec.call.buffers) spec.read_zeros.insert(buffer.name);
  SpecFamily family{parse_spec(spec.file, spec.text())};
  std::string log;
  try {
    family.prepare(gpu_, {first_workload(family.spec())}, compiler_, {},
                   [&](const std::string& note) { log = note; });
  } catch (const InputError&) {
    const std::size_t error = log.find("error");
    if (error == std::string::npos) throw;
    throw InputError{fmt::format("{} does not compile: {}", spec.source.file.string(),
                                 first_line_of(log.substr(log.rfind('\n', error) + 1)))};
  }
  return family.nvcc();
}

CompiledSpec Replayer::compile(CapturedSpec spec) {
  const std::optional<Nvcc> nvcc = compiler_for(spec);
  const auto compiled = [&] {
    SpecFamily family{parse_spec(spec.file, spec.text())};
    family.use_gpu(gpu_);
    if (nvcc) family.use_nvcc(*nvcc);
    return compile_candidate(family, first_workload(family.spec()), family.defaults(), gpu_, compiler_)
        .code.at(0);
  };
  Cubin cubin = compiled();
  for (const std::string& variable : cubin.facts.unfilled) {
    const std::string name = plain_name(variable);
    if (std::ranges::count(spec.call.pointer_variables, name) > 0)
      throw InputError{"it reads the variable '" + name + "', which holds pointers that a spec cannot give"};
    spec.read_zeros.insert(name);
  }
  if (!spec.read_zeros.empty()) cubin = compiled();
  const std::string_view code = machine_code_of(cubin.image, cubin.mangled.at(cubin.kernels.at(0)));
  const bool is_same = !code.empty() && code == machine_code_of(original_, launch_.symbol);
  return {std::move(spec), std::move(cubin), is_same};
}

/// The symbols of static variables differ from one build to the next.
Cubin Replayer::with_original_code(Cubin compiled) const {
  const auto recorded = [&](const std::string& name) {
    const auto has_name = [&](const Region& region) { return plain_name(demangled(region.symbol)) == name; };
    const auto found = std::ranges::find_if(launch_.regions, has_name);
    return found != launch_.regions.end() ? found->symbol : name;
  };
  compiled.image = original_;
  for (auto& [name, symbol] : compiled.mangled)
    symbol = name == compiled.kernels.at(0) ? launch_.symbol : recorded(name);
  for (StateVariable& variable : compiled.facts.state) variable.symbol = recorded(plain_name(variable.name));
  return compiled;
}

Replayed Replayer::replay(const CompiledSpec& compiled) {
  constexpr double kLeastTimeoutS = 15;
  constexpr double kMostCalls = 50;
  constexpr double kSlowestBytesPerS = 50e6;
  SpecFamily family{parse_spec(compiled.spec.file, compiled.spec.text())};
  family.use_gpu(gpu_);
  const Workload workload = first_workload(family.spec());
  const Layouts& layouts = compiled.cubin.facts.layouts;
  double timeout_s = kLeastTimeoutS + kMostCalls * expected_us_ / 1e6;
  for (const Region& region : launch_.regions)
    timeout_s += static_cast<double>(region.bytes) / kSlowestBytesPerS;

  KernelBuilder builder{compiler_, probe_sources(), gpu_.compute_capability};
  device_.prepare(
      {.workload = workload,
       .probes = builder.code(probes::all_kernels_for_verifying(family.signature(workload))),
       .user =
           UserSetup{family.test_plan(workload, layouts, {}, UserFamily::Recordings::kWith), {}, timeout_s}},
      {});
  const Config config = with_transfer(family.defaults(), {runtime::Mode::kDevice});
  const auto measured = [&](Cubin cubin) {
    const Candidate candidate = candidate_for(family, workload, {config, {std::move(cubin)}});
    return device_.measure({{candidate}, sampling_for(Stage::kSearch, TimedBy::kGpu), timeout_s}).at(0);
  };
  Replayed replayed{measured(with_original_code(compiled.cubin))};
  replayed.compiled = replayed.original.status == Status::kOk ? measured(compiled.cubin) : replayed.original;
  return replayed;
}

}  // namespace gtune::spec::capture
