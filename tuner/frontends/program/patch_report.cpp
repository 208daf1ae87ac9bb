#include "tuner/frontends/program/patch_report.hpp"

#include <fmt/format.h>

namespace gtune::program {
namespace {

namespace fs = std::filesystem;

void add_assumptions(const ConfirmedChanges& confirmed, const Knob& knob,
                     std::vector<std::string>& sentences) {
  const Tunables& tunables = confirmed.sources.tunables;
  const std::string value = to_text(confirmed.changes.at(knob.name));
  if (knob.kind == KnobKind::kConstant) {
    const TunableConstant& constant = tunables.constants.at(knob.subject);
    sentences.push_back(fmt::format("Your code is right for other inputs with {} = {}, as it was with {}.",
                                    constant.name, value, to_text(knob.as_written)));
    if (constant.places.empty())
      sentences.push_back(
          fmt::format("Only the CUDA sources need the new {}, which overrides your build's.", constant.name));
    for (const std::string& kernel : constant.kernels) {
      if (!confirmed.confirmation.patched.kernels.contains(kernel))
        sentences.push_back(fmt::format("{} also suits {}, which did not run.", constant.name, kernel));
    }
    return;
  }
  const TunableKernel& kernel = tunables.kernels.at(knob.subject);
  if (knob.kind == KnobKind::kRestrict)
    sentences.push_back(fmt::format(
        "The pointers that {} is given never overlap. In these runs, each had an allocation of its own.",
        kernel.name));
  if (knob.kind == KnobKind::kCoarsen)
    sentences.push_back(
        fmt::format("No code outside this build launches {}, which has a new last parameter. Its grid now "
                    "has fewer blocks, so a much smaller input may be slower.",
                    kernel.name));
  if (knob.kind == KnobKind::kRegisters && value.starts_with(kLeastBlocks) && !kernel.least_blocks_place)
    sentences.push_back(fmt::format("The blocks of {} stay within its new __launch_bounds__.", kernel.name));
  if (knob.kind == KnobKind::kRegisters && value.starts_with(kRegisterCap))
    sentences.emplace_back("You build with CUDA 12.4 or later, which has __maxnreg__.");
  if (knob.kind == KnobKind::kFixed)
    sentences.push_back(
        fmt::format("{} has a special path for the values of these runs. Other values take the general path, "
                    "which is right but not as fast.",
                    kernel.name));
}

std::vector<KernelSpeedup> kernels_of(const Confirmation& confirmation) {
  std::vector<KernelSpeedup> kernels;
  for (const auto& [name, original] : confirmation.original.kernels)
    kernels.push_back(
        {name, launch_count(original), original.time_us, confirmation.patched.kernels.at(name).time_us});
  std::ranges::stable_sort(kernels, std::greater{}, &KernelSpeedup::original_us);
  return kernels;
}

}  // namespace

Patch describe_patch(const ConfirmedChanges& confirmed) {
  const Confirmation& confirmation = confirmed.confirmation;
  Patch patch{.changes = confirmed.changes,
              .folder = fs::current_path(),
              .kernel = confirmation.kernel,
              .wall = confirmation.wall.value(),
              .kernels = kernels_of(confirmation)};
  // `patch` refuses a path that leaves its folder.
  for (const auto& [file, edits] : confirmed.edits) {
    while (*file.lexically_relative(patch.folder).begin() == "..") patch.folder = patch.folder.parent_path();
  }
  for (const auto& [file, edits] : confirmed.edits)
    patch.diff +=
        unified_diff(file.lexically_relative(patch.folder), confirmed.sources.texts.at(file), edits);

  patch.checks = {confirmed.recipe.check ? "Your check passes, and the exit status is the original's."
                  : confirmed.has_scatter
                      ? "The downloads are within the scatter of the original's own runs, and the exit "
                        "status is the same."
                      : "The downloads and the exit status are bit-identical to the original's.",
                  confirmed.is_sanitized
                      ? "compute-sanitizer finds no fault in the first launches of the changed kernels."
                      : "compute-sanitizer is not installed, so it has not checked the patch."};
  for (const Knob& knob : confirmed.knobs) {
    if (confirmed.changes.contains(knob.name)) add_assumptions(confirmed, knob, patch.assumptions);
  }
  for (const auto& [file, edits] : confirmed.edits) {
    if (std::ranges::count(confirmed.sources.compiled, file) == 0)
      patch.assumptions.push_back(
          fmt::format("You rebuild everything, since your build may not notice that {} has changed.",
                      file.filename().string()));
  }
  return patch;
}

}  // namespace gtune::program
