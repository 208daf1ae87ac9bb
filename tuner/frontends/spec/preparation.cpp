#include <fmt/format.h>

#include "tuner/compile/kernel_builder.hpp"
#include "tuner/frontends/spec/lint.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/sweep/meaningful_data.hpp"

namespace gtune::spec {
namespace {

/// Returns the first failed build of the default configuration and the reference, or else a build that
/// passed.
Build first_failed_build(const SpecFamily& family, const DeviceInfo& gpu, const Workload& workload,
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
  const Spec& spec = family.spec();
  Build build = build_with_tables_filled(own, spec.program.source);
  // A default that is too large for the GPU is only an invalid trial, unless it must provide the expected
  // output.
  if (build.status == Status::kInvalid && !family.spec().trusts_default()) build = {};
  return build.status == Status::kOk && own != reference
             ? build_with_tables_filled(reference, family.user_file().reference_source)
             : build;
}

[[noreturn]] void refuse_source(const SpecFamily& family, const Build& failed, const std::string& advice,
                                const Notify& notify) {
  require_kernels_named(family);
  notify(failed.log);
  std::vector<std::string> macros;
  for (const Variable& parameter : family.spec().parameters) {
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

void SpecFamily::prepare(const DeviceInfo& gpu, const std::vector<Workload>& workloads, Compiler& compiler,
                         const std::vector<Config>& meanwhile, const Notify& notify) {
  use_gpu(gpu);
  lint(*this, workloads);
  Build build{Status::kCompileError};
  if (spec_.toolchain != Toolchain::kNvcc)
    build = first_failed_build(*this, gpu, workloads.front(), compiler, meanwhile);
  if (build.status == Status::kCompileError && spec_.toolchain != Toolchain::kNvrtc) {
    std::optional<Nvcc> found = find_nvcc();
    const std::string remedy = "install it, or name it in GTUNE_NVCC";
    if (!found && spec_.toolchain == Toolchain::kNvcc)
      refuse(spec_.file.string(), "it asks for nvcc, which was not found; " + remedy);
    const std::string marked = "headers with a byte-order mark";
    const bool is_marked = stumbled_on_byte_order_mark(build);
    if (!found)
      refuse_source(*this, build,
                    fmt::format(". NVRTC refuses {}, and nvcc was not found; {}",
                                is_marked ? marked : "host code", remedy),
                    notify);
    use_nvcc(std::move(*found));
    build = first_failed_build(*this, gpu, workloads.front(), compiler, meanwhile);
    if (build.status == Status::kOk && spec_.toolchain == Toolchain::kAuto)
      notify(fmt::format("NVRTC refuses {}{}, so {} compiles it.", spec_.program.source.filename().string(),
                         is_marked ? ", as it does all " + marked : "", nvcc_->name));
  }
  if (build.status != Status::kOk) refuse_source(*this, build, "", notify);
}

}  // namespace gtune::spec
