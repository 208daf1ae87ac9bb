#include "tuner/cli/applier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "db/winners_file.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/cli/sweep_options.hpp"
#include "tuner/compile/kernel_builder.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

/// The winner's kernel with a transfer that suits this many images of this size.
Config for_pageable_data(const Family& family, const Workload& workload, const Config& chosen) {
  constexpr std::int64_t kChunkBytes = 16 << 20;
  runtime::Transfer transfer{runtime::Mode::kPageable};
  if (chosen.contains("memory") && memory_mode(chosen) == MemoryMode::kStaged) transfer = transfer_of(chosen);
  const std::int64_t image_bytes = work_of(family, workload).input_bytes / workload.batch;
  transfer.chunk = std::clamp<std::int64_t>(kChunkBytes / image_bytes, 1, workload.batch);
  return with_transfer(chosen, transfer);
}

std::optional<std::string> typed_value(const Flags& flags, const std::string& setting) {
  for (const std::string& assignment : flags.sets) {
    if (assignment.starts_with(setting + '='))
      return split_lists({assignment.substr(setting.size() + 1)}).front();
  }
  return std::nullopt;
}

}  // namespace

Workload workload_to_apply(const Invocation& invocation, Size size, ElementType precision,
                           std::int64_t images) {
  const Family& family = invocation.family();
  const Assignments assignments = assignments_of(family, invocation.flags.sets);
  if (!assignments.overrides.empty()) {
    throw InputError{"apply takes only settings, which change the result; parameters come from the winner"};
  }
  Workload workload = workloads_of(family, {{size}, assignments.settings, {precision}, {images}}).front();
  for (const auto& [setting, values] : assignments.settings) {
    if (values.size() > 1) throw InputError{"apply takes one value for " + setting};
    if (!workload.settings.contains(setting)) {
      throw InputError{fmt::format("{} does not apply to {}, which is {}", setting, *invocation.flags.input,
                                   name(precision))};
    }
  }
  for (const Setting& setting : family.description().settings) {
    if (setting.refuse_test_data) setting.refuse_test_data(typed_value(invocation.flags, setting.name));
  }
  if (family.signature(workload).outputs.size() != 1)
    throw InputError{family.name() + " has several outputs, so it cannot be applied to a file"};
  return workload;
}

void check_inputs_stay(const Flags& flags) {
  Flags::List inputs{flags.input == "-" ? "/dev/stdin" : flags.input.value(),
                     flags.second_input.value_or("")};
  for (const std::string& assignment : flags.sets)
    std::ranges::move(split_lists({assignment.substr(assignment.find('=') + 1)}), std::back_inserter(inputs));
  const std::string output = flags.output.value_or("-");
  check_not_among(output == "-" ? "/dev/stdout" : output, inputs, "is an input of this command");
}

bool makes_images(const Family& family, Workload workload) {
  // At some sizes a few numbers are as many as the pixels, but not at two.
  return std::ranges::all_of(std::array{2, 3}, [&](int side) {
    workload.size = {side, side};
    return family.signature(workload).outputs.front().elements() == workload.size.elements();
  });
}

Applier::Applier(const Invocation& invocation, const Adaptation& adaptation)
    : family_{invocation.family()}, workload_{adaptation.workload}, on_device_{adaptation.on_device()} {
  const std::vector<Winner> winners = nothing_stored_yet(invocation)
                                          ? std::vector<Winner>{}
                                          : read_winners(invocation.database(), family_.name());

  open_ = invocation.open_device();
  if (!open_.why_not_gpu.empty())
    fmt::print(stderr, "There is no GPU, so this runs on the CPU: {}.\n", open_.why_not_gpu);
  if (const auto remark = family_.task(workload_).remark) fmt::print(stderr, "{}\n", *remark);
  const Winner* winner = nearest_winner(family_, winners, workload_, open_.info);
  if (winner != nullptr && on_device_ != workload_) {
    // The winner must also be able to do what the device really computes.
    std::vector<Winner> only{*winner};
    only.front().trial.workload.settings = on_device_.settings;
    if (nearest_winner(family_, only, on_device_, open_.info) == nullptr) winner = nullptr;
  }
  if (winner != nullptr) tuned_for_ = winner->trial.workload;
  choose(winner != nullptr ? winner->trial.config : family_.default_config(on_device_, open_.info));
  check_winner_on({});
}

Bytes Applier::operator()(std::span<const std::byte> inputs) {
  check_winner_on(inputs);
  if (loaded_ != config_) load();
  return open_.device->apply(inputs);
}

void Applier::choose(const Config& config) {
  config_ = open_.info.kind == DeviceKind::kGpu ? for_pageable_data(family_, on_device_, config) : config;
}

void Applier::check_winner_on(std::span<const std::byte> inputs) {
  if (!tuned_for_) return;
  if (const std::optional<Config> faithful = family_.with_default_result(on_device_, config_, inputs)) {
    config_ = *faithful;
    return;
  }
  fmt::print(stderr, "The winner's variant, {}, could change the result on this data, so the default runs.\n",
             to_text(config_.at("variant")));
  tuned_for_.reset();
  choose(family_.default_config(on_device_, open_.info));
}

void Applier::load() {
  Code code;
  if (open_.info.kind == DeviceKind::kGpu) {
    const std::unique_ptr<Compiler> compiler = start_compilers(SweepOptions{}.compile_timeout_s);
    KernelBuilder builder{*compiler, family_.sources(), open_.info.compute_capability};
    code = builder.code(needs_of(family_.job(on_device_, config_), gpu_of(open_.info)).kernels);
  }
  open_.device->load(on_device_, {config_, code}, {});
  loaded_ = config_;
}

std::string Applier::description() const {
  return fmt::format("{} on {}, with {}", to_text(workload_), open_.info.name,
                     tuned_for_ ? "the winner for " + to_text(*tuned_for_) : "the default configuration");
}

}  // namespace gtune
