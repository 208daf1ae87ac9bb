#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "db/records/errors.hpp"
#include "db/winners_file.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/sweep_options.hpp"
#include "tuner/compile/kernel_builder.hpp"
#include "tuner/images/image.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

Workload workload_of(const Family& family, const Flags& flags, const Image& image) {
  const Assignments assignments = assignments_of(family, flags.sets);
  if (!assignments.overrides.empty()) {
    throw InputError{"apply takes only settings, which change the result; parameters come from the winner"};
  }
  const WorkloadAxes axes{
      {{image.width, image.height}}, assignments.settings, {image.precision}, {image.planes}};
  const std::vector<Workload> workloads = combine(family, axes);
  for (const auto& [setting, values] : assignments.settings) {
    if (values.size() > 1) throw InputError{"apply takes one value for " + setting};
    if (!workloads.front().settings.contains(setting)) {
      throw InputError{
          fmt::format("{} does not apply to {}, which is {}", setting, *flags.input, name(image.precision))};
    }
  }
  const Signature signature = family.signature(workloads.front());
  if (signature.inputs.size() != 1 || signature.outputs.size() != 1 ||
      signature.outputs[0].bytes() != signature.inputs[0].bytes()) {
    throw InputError{family.name() +
                     " does not turn one image into another, so it cannot be applied to a file"};
  }
  return workloads.front();
}

bool all_finite(const Image& image) {
  for (std::size_t i = 0;
       image.precision != Precision::kU8 && i < image.pixels.size() / element_bytes(image.precision); ++i) {
    if (!std::isfinite(element_at(image.pixels.data(), image.precision, i))) return false;
  }
  return true;
}

/// The winner's kernel with a transfer that suits this many images of this size.
Config for_pageable_data(const Family& family, const Workload& workload, const Config& chosen) {
  constexpr std::int64_t kChunkBytes = 16 << 20;
  runtime::Transfer transfer{runtime::Mode::kPageable};
  if (chosen.contains("memory") && memory_mode(chosen) == MemoryMode::kStaged) transfer = transfer_of(chosen);
  const std::int64_t image_bytes = work_of(family, workload).input_bytes / workload.batch;
  transfer.chunk = std::clamp<std::int64_t>(kChunkBytes / image_bytes, 1, workload.batch);
  return with_transfer(chosen, transfer);
}

}  // namespace

Exit run_apply(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  const Family& family = invocation.family();
  Image image = read_image(flags.input.value());
  const Workload workload = workload_of(family, flags, image);
  check_writable(image, flags.output.value());
  const bool has_results = flags.db || std::filesystem::exists(invocation.database());
  const std::vector<Winner> winners =
      has_results ? read_winners(invocation.database(), family.name()) : std::vector<Winner>{};

  const OpenDevice open = invocation.open_device();
  if (!open.why_not_gpu.empty())
    fmt::print(stderr, "There is no GPU, so this runs on the CPU: {}.\n", open.why_not_gpu);
  if (const auto remark = family.remark(workload)) fmt::print(stderr, "{}\n", *remark);
  const Winner* winner = nearest_winner(family, winners, workload, open.info);
  Candidate candidate{winner != nullptr ? winner->trial.config : family.default_config(workload, open.info)};
  if (open.info.kind == DeviceKind::kGpu) {
    candidate.config = for_pageable_data(family, workload, candidate.config);
    const std::unique_ptr<Compiler> compiler = start_compilers(SweepOptions{}.compile_timeout_s);
    KernelBuilder builder{*compiler, family.sources(), open.info.compute_capability};
    candidate.code =
        builder.code(needs_of(family.job(workload, candidate.config), card_of(open.info)).kernels);
  }
  const bool was_finite = all_finite(image);
  image.pixels = open.device->apply(workload, candidate, image.pixels);
  if (was_finite && !all_finite(image)) {
    throw InputError{
        fmt::format("the values of {} overflow {} on the way; scale them down or use a wider type",
                    *flags.input, name(image.precision))};
  }
  write_image(image, *flags.output);

  if (flags.json) {
    fmt::print("{}", apply_json(*flags.output, open.info, workload, candidate.config, winner != nullptr));
  } else {
    fmt::print("Wrote {}: {} on {}, with {}.\n", *flags.output, to_text(workload), open.info.name,
               winner != nullptr ? "the winner for " + to_text(winner->trial.workload)
                                 : "the default configuration");
  }
  return Exit::kDone;
}

}  // namespace gtune
