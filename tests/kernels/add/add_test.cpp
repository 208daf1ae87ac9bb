#include <gtest/gtest.h>

#include <cmath>

#include "kernels/add/cpu/add_cpu.hpp"
#include "kernels/add/enqueue.hpp"
#include "kernels/built_in.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/harness/device_buffer.hpp"
#include "tests/kernels/harness/registry.hpp"
#include "tests/kernels/harness/run_job.hpp"
#include "tests/kernels/harness/sparse_buffer.hpp"
// The kernels need the harness's definitions of CUDA's keywords, so they come last.
#include "kernels/add/cuda/kernels.cuh"

#define GTUNE_ADD_KERNELS(Pixel)                    \
  GTUNE_HOST_KERNEL(gtune::add::plain<Pixel>);      \
  GTUNE_HOST_KERNEL(gtune::add::vectors<Pixel, 1>); \
  GTUNE_HOST_KERNEL(gtune::add::vectors<Pixel, 2>); \
  GTUNE_HOST_KERNEL(gtune::add::vectors<Pixel, 4>)

GTUNE_ADD_KERNELS(unsigned char);
GTUNE_ADD_KERNELS(unsigned short);
GTUNE_ADD_KERNELS(float);
GTUNE_ADD_KERNELS(double);

namespace gtune::add {
namespace {

using harness::Batch;

std::vector<Config> configs_on(const DeviceInfo& device) {
  const Overrides small_blocks{.parameters = {{"block", {32, 100}}, {"threads", {1, 3}}}};
  return enumerate(family().space({}, device), small_blocks).valid;
}

std::vector<Workload> awkward_workloads() {
  std::vector<Workload> workloads;
  for (const ElementType precision : pixel_types()) {
    for (const auto [width, height, batch] : {std::array{1, 1, 1}, {15, 1, 1}, {16, 32, 1}, {67, 41, 3}})
      workloads.push_back({"add", {width, height}, precision, batch});
  }
  return workloads;
}

/// Repeats the values, so that each one reaches every position in a vector and in the tail.
Bytes repeated(ElementType precision, const std::vector<double>& values, std::size_t count) {
  Bytes bytes(count * element_bytes(precision));
  for (std::size_t i = 0; i < count; ++i) set_element(bytes.data(), precision, i, values[i % values.size()]);
  return bytes;
}

void expect_everywhere(ElementType precision, const std::vector<double>& a, const std::vector<double>& b,
                       const std::vector<double>& c) {
  constexpr int kCount = 127;
  const Workload workload{"add", {kCount, 1}, precision};
  const Batch inputs{repeated(precision, a, kCount), repeated(precision, b, kCount)};
  const Batch expected{repeated(precision, c, kCount)};
  EXPECT_EQ(harness::run_reference(family(), workload, inputs), expected);
  for (const Config& config : configs_on(example::h100()))
    EXPECT_EQ(harness::run_job(family(), workload, config, inputs), expected) << to_text(config);
  for (const Config& config : configs_on(example::cpu()))
    EXPECT_EQ(harness::run_cpu_job(family(), workload, config, inputs), expected) << to_text(config);
}

TEST(Add, GivesKnownAnswers) {
  expect_everywhere(ElementType::kU8, {1, 200, 128, 127, 255}, {2, 100, 128, 128, 0},
                    {3, 255, 255, 255, 255});
  expect_everywhere(ElementType::kF16, {2048, 2050, 65504, 0x1p-24, -0.0}, {1, 1, 16, 0x1p-24, -0.0},
                    {2048, 2052, INFINITY, 0x1p-23, -0.0});
  expect_everywhere(ElementType::kF32, {1.5, 0x1p24, 0x1p-149}, {-4, 1, 0x1p-149}, {-2.5, 0x1p24, 0x1p-148});
  expect_everywhere(ElementType::kF64, {0x1p24, 0x1p53, 1}, {1, 1, -1}, {16777217, 0x1p53, 0});
}

TEST(Add, SaturatesEveryPairOfBytes) {
  const Workload workload{"add", {256, 256}, ElementType::kU8};
  Batch inputs(2);
  for (int i = 0; i < 256 * 256; ++i) {
    inputs[0].push_back(static_cast<std::byte>(i / 256));
    inputs[1].push_back(static_cast<std::byte>(i));
  }
  const Batch expected = harness::run_reference(family(), workload, inputs);
  for (const Config& config :
       {family().baseline(example::h100()), family().default_config(workload, example::h100())})
    EXPECT_EQ(harness::run_job(family(), workload, config, inputs), expected) << to_text(config);
}

TEST(Add, KernelsAreRightAtAwkwardSizesAndAddresses) {
  for (const Workload& workload : awkward_workloads()) {
    const Batch inputs = harness::random_inputs(family(), workload);
    const Batch expected = harness::run_reference(family(), workload, inputs);
    for (const Config& config : configs_on(example::h100())) {
      for (const harness::Misalignment misalignment : {harness::Misalignment{}, {1, 0}, {0, 1}}) {
        EXPECT_EQ(
            harness::run_job(family(), workload, config, inputs, {harness::Order::kShuffled}, misalignment),
            expected)
            << to_text(workload) << ' ' << to_text(config);
      }
    }
  }
}

TEST(Add, KernelsReachPastFourBillionPixels) {
  const Workload workload{"add", {65552, 65537}, ElementType::kU8};
  const auto pixels = static_cast<std::size_t>(workload.size.elements());
  for (const Config& config : configs_on(example::h100())) {
    const harness::SparseBuffer in{pixels};
    const harness::SparseBuffer out{pixels};
    in.data()[pixels - 1] = std::byte{21};
    harness::HostBackend backend{{.last_block_only = true}};
    family().job(workload, config).enqueue(backend, {{in.data(), in.data()}, {out.data()}}, 1, nullptr);
    EXPECT_EQ(out.data()[pixels - 1], std::byte{42}) << to_text(config);
  }
}

TEST(Add, CpuVersionIsRightWithEveryInstructionSet) {
  for (const Workload& workload : awkward_workloads()) {
    const Batch inputs = harness::random_inputs(family(), workload);
    const Bytes expected = harness::run_reference(family(), workload, inputs)[0];
    const std::size_t bytes = element_bytes(workload.precision);
    for (const InstructionSet instructions : usable_instruction_sets()) {
      for (const CpuConfig& config : {CpuConfig{1, false, instructions}, {3, true, instructions}}) {
        const harness::DeviceBuffer out{expected.size(), bytes};
        cpu_job_of({workload.precision, workload.size.elements()}, config)(
            {{inputs[0].data(), inputs[1].data()}, {out.data()}}, workload.batch);
        EXPECT_EQ(out.contents(), expected) << to_text(workload);
        EXPECT_TRUE(out.front_is_untouched());
      }
    }
  }
}

TEST(Add, SpaceHoldsTheBaselineAndTheDefault) {
  const Workload workload{"add", {1920, 1080}};
  for (const DeviceInfo& device : {example::h100(), example::cpu()}) {
    const std::vector<Config> valid = enumerate(family().space(workload, device), {}).valid;
    EXPECT_EQ(std::ranges::count(valid, family().baseline(device)), 1);
    EXPECT_EQ(std::ranges::count(valid, family().default_config(workload, device)), 1);
  }
}

TEST(Add, ExportBringsThePlainKernelForUnalignedPointers) {
  const runtime::Job job = family().description().launcher.value().defaults(ElementType::kF32).at(0);
  const runtime::Needs needs = needs_of(job, gpu_of(example::h100()), runtime::Alignment::kEither);
  ASSERT_EQ(needs.kernels.size(), 2U);
  EXPECT_EQ(needs.kernels[1].expression, "gtune::add::plain<float>");
}

}  // namespace
}  // namespace gtune::add
