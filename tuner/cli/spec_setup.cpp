#include "tuner/cli/spec_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "db/winners_file.hpp"
#include "tuner/cli/spec_names.hpp"
#include "tuner/compile/kernel_builder.hpp"
#include "tuner/expression/spelling.hpp"
#include "tuner/frontends/spec/lint.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/images/formats.hpp"
#include "tuner/sweep/meaningful_data.hpp"

namespace gtune {
namespace {

/// With no budget, a larger space would take hours.
constexpr std::int64_t kMostWithoutBudget = 5000;
constexpr std::int64_t kUsualBudget = 500;

std::optional<Store> existing_store(const Invocation& invocation) {
  std::error_code missing;
  if (!std::filesystem::exists(invocation.database(), missing)) return std::nullopt;
  return open_if_database(invocation.database());
}

/// The first of the default configuration and the reference that fails, or else a build that passed.
Build first_failure(const spec::SpecFamily& family, const DeviceInfo& gpu, const Workload& workload,
                    Compiler& compiler, const std::vector<Config>& meanwhile) {
  KernelBuilder builder{compiler, family.sources(), gpu.compute_capability};
  const std::string own = builder.key([&] { return family.source(workload, family.baseline(gpu)); });
  const std::string reference =
      family.spec().computes_answer() ? builder.key([&] { return family.reference_source(workload); }) : own;
  builder.request({own, reference});
  for (const Config& config : meanwhile) {
    if (family.job(workload, config).refusal.empty())
      builder.request({builder.key([&] { return family.source(workload, config); })});
  }
  const auto build_with_tables_filled = [&](const std::string& key, const std::filesystem::path& source) {
    Build built = builder.build({key});
    if (!built.code.empty() && !built.code.front().facts.unfilled.empty())
      refuse(family.spec().file.string(), fmt::format("the kernel in {} {}", source.filename().string(),
                                                      reads_unfilled(built.code.front().facts)));
    return built;
  };
  const spec::Spec& spec = family.spec();
  Build build = build_with_tables_filled(own, spec.program.source);
  // A default that is too large for the GPU is one invalid trial, unless it is to give the right answer.
  if (build.status == Status::kInvalid && !family.spec().trusts_default()) build = {};
  return build.status == Status::kOk && own != reference
             ? build_with_tables_filled(reference, spec.reference.value_or(spec.program).source)
             : build;
}

[[noreturn]] void refuse_source(const spec::SpecFamily& family, const Build& failed,
                                const std::string& advice) {
  spec::require_kernels_named(family);
  fmt::print(stderr, "{}\n", failed.log);
  std::vector<std::string> macros;
  for (const spec::Variable& parameter : family.spec().parameters) {
    if (family.program_source().is_given(parameter)) macros.push_back(parameter.name);
  }
  refuse(family.spec().file.string(),
         fmt::format("{} does not compile with the default values{}{}",
                     family.spec().program.source.filename().string(),
                     macros.empty() ? "" : fmt::format(" (its macros are {})", fmt::join(macros, ", ")),
                     advice));
}

bool stumbled_on_byte_order_mark(const Build& failed) {
  return failed.log.find("\xef\xbb\xbf") != std::string::npos;
}

}  // namespace

void load_spec(Invocation& invocation) {
  Flags& flags = invocation.flags;
  Flags::Text& name = flags.subject ? flags.subject : flags.family;
  if (!name || flags.command == "import" || std::ranges::count(invocation.families, *name, &Family::name) > 0)
    return;
  const std::string ending = lower_case_extension(*name);
  if (ending == ".cu" || ending == ".cuh")
    throw InputError{
        fmt::format("a kernel needs a spec file; `gtune init {}` writes one", shell_quoted(*name))};
  const bool is_file = ending == ".toml" || ending == ".json";
  if (!is_file && !is_identifier(name->substr(0, name->find('-')))) return;
  const std::optional<Store> store = existing_store(invocation);
  auto stored_files = store ? store->spec_files() : std::map<std::string, std::filesystem::path>{};
  const std::filesystem::path file = is_file ? std::filesystem::path{*name} : stored_files[*name];
  if (file.empty()) return;
  if (flags.command == "apply") throw InputError{"`gtune apply` runs only the built-in families"};
  try {
    spec::Spec spec = spec::read_spec(file);
    if (!is_file && !may_be_stored_as(spec, *name))
      refuse(file.string(), "it is no longer the spec of " + *name);
    invocation.spec = std::make_shared<spec::SpecFamily>(std::move(spec));
  } catch (const InputError& error) {
    if (is_file) throw;
    invocation.why_no_spec = fmt::format("{} needs its spec file, so name that: {}", *name, error.what());
    return;
  }
  const Access access = flags.command == "sweep" ? Access::kWriting : Access::kReading;
  if (store) invocation.spec->store_as(is_file ? stored_name(*invocation.spec, *store, access) : *name);
  invocation.families.push_back(invocation.spec.get());
  name = invocation.spec->name();
}

OpenDevice open_gpu_for_spec(const Invocation& invocation) {
  if (invocation.flags.cpu) throw InputError{"a spec's kernel runs only on a GPU, so --cpu does not apply"};
  OpenDevice open = invocation.open_device();
  if (open.info.kind == DeviceKind::kGpu) return open;
  throw NoDeviceError{fmt::format(
      "a spec's kernel runs only on a GPU, and {}. `--dry-run --arch sm_90` compiles it without one",
      open.why_not_gpu)};
}

std::optional<std::string> settle_budget(const spec::SpecFamily& family, const DeviceInfo& gpu,
                                         SweepOptions& options) {
  if (options.has_budget()) return std::nullopt;
  Budget& budget = options.budget;
  std::int64_t valid = 0;
  for (const Workload& workload : options.workloads)
    valid = std::max(valid, family.configurations(workload, gpu, options.overrides, {}).count);
  if (const auto fraction = family.spec().budget_fraction) {
    budget.configs = std::llround(std::ceil(*fraction * static_cast<double>(valid)));
    return std::nullopt;
  }
  if (options.strategy == Strategy::kExhaustive && valid > kMostListed) {
    throw InputError{fmt::format(
        "{} valid configurations are too many for an exhaustive sweep, which takes {}; give --budget", valid,
        kMostListed)};
  }
  if (options.strategy == Strategy::kExhaustive || valid <= kMostWithoutBudget) return std::nullopt;
  budget.configs = kUsualBudget;
  return fmt::format("{} configurations are valid, so this tries {}; --budget changes that.", valid,
                     kUsualBudget);
}

std::vector<Config> sure_to_be_tried(const spec::SpecFamily& family, const DeviceInfo& gpu,
                                     const SweepOptions& options) {
  constexpr std::int64_t kMost = 14;
  if (options.has_budget() || options.shard) return {};
  return family.configurations(options.workloads.front(), gpu, options.overrides, {kMost}).valid;
}

void settle_compiler(spec::SpecFamily& family, const DeviceInfo& gpu, const std::vector<Workload>& workloads,
                     Compiler& compiler, const std::vector<Config>& meanwhile) {
  const spec::Spec& spec = family.spec();
  family.use_gpu(gpu);
  spec::lint(family, workloads);
  Build build{Status::kCompileError};
  if (spec.toolchain != spec::Toolchain::kNvcc)
    build = first_failure(family, gpu, workloads.front(), compiler, meanwhile);
  if (build.status == Status::kCompileError && spec.toolchain != spec::Toolchain::kNvrtc) {
    std::optional<Nvcc> nvcc = find_nvcc();
    const std::string remedy = "install it, or name it in GTUNE_NVCC";
    if (!nvcc && spec.toolchain == spec::Toolchain::kNvcc)
      refuse(spec.file.string(), "it asks for nvcc, which was not found; " + remedy);
    const std::string marked = "headers with a byte-order mark";
    const bool is_marked = stumbled_on_byte_order_mark(build);
    if (!nvcc)
      refuse_source(family, build,
                    fmt::format(". NVRTC refuses {}, and nvcc was not found; {}",
                                is_marked ? marked : "host code", remedy));
    family.use_nvcc(std::move(*nvcc));
    build = first_failure(family, gpu, workloads.front(), compiler, meanwhile);
    if (build.status == Status::kOk && spec.toolchain == spec::Toolchain::kAuto)
      fmt::print(stderr, "NVRTC refuses {}{}, so {} compiles it.\n", spec.program.source.filename().string(),
                 is_marked ? ", as it does all " + marked : "", family.nvcc()->name);
  }
  if (build.status != Status::kOk) refuse_source(family, build, "");
}

}  // namespace gtune
