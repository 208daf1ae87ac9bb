#include "tests/kernels/conv/cases.hpp"

#include <random>

#include "tests/kernels/harness/registry.hpp"
// The kernels need the harness's definitions of CUDA's keywords, so they come last.
#include "kernels/conv/cpu/conv_cpu.hpp"
#include "kernels/conv/cuda/fft.cuh"
#include "kernels/conv/cuda/plain.cuh"
#include "kernels/conv/cuda/register_patch.cuh"
#include "kernels/conv/cuda/register_row.cuh"
#include "kernels/conv/cuda/separable_tile.cuh"

#define GTUNE_PATCH(type, width, height, columns, rows, access, factored)                               \
  GTUNE_HOST_KERNEL(gtune::conv::register_patch<type, width, height, columns, rows, access, factored>); \
  GTUNE_HOST_KERNEL(gtune::conv::register_patch<type, width, height, columns, rows, 1, factored>)
#define GTUNE_FFT(type)                             \
  GTUNE_HOST_KERNEL(gtune::conv::fft_gather<type>); \
  GTUNE_HOST_KERNEL(gtune::conv::fft_scatter<type>)

GTUNE_HOST_KERNEL(gtune::conv::plain<float, 0>);
GTUNE_HOST_KERNEL(gtune::conv::plain<unsigned char, 992>);
GTUNE_HOST_KERNEL(gtune::conv::plain<double, 496>);
GTUNE_HOST_KERNEL(gtune::conv::plain<double, 4064>);
GTUNE_HOST_KERNEL(gtune::conv::shared_taps<unsigned short>);
GTUNE_HOST_KERNEL(gtune::conv::shared_tile<double, 496>);
GTUNE_HOST_KERNEL(gtune::conv::shared_tile<double, 4064>);
GTUNE_PATCH(float, 7, 7, 4, 4, 4, 0);
GTUNE_PATCH(unsigned char, 3, 3, 8, 2, 8, 0);
GTUNE_PATCH(unsigned short, 2, 4, 4, 3, 4, 0);
GTUNE_PATCH(double, 6, 1, 4, 2, 2, 0);
GTUNE_PATCH(unsigned char, 13, 13, 4, 4, 4, 1);
GTUNE_PATCH(float, 3, 2, 8, 2, 4, 1);
GTUNE_HOST_KERNEL(gtune::conv::register_row<float, float, 16, 0, 0>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<float, float, 32, 15, 992>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<unsigned short, unsigned short, 8, 6, 0>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<unsigned char, unsigned char, 4, 0, 992>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<double, double, 8, 0, 496>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<double, double, 8, 0, 4064>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<unsigned char, float, 16, 0, 0>);
GTUNE_HOST_KERNEL(gtune::conv::register_row<float, unsigned char, 16, 1, 0>);
GTUNE_HOST_KERNEL(gtune::conv::separable_tile<unsigned short, 4>);
GTUNE_HOST_KERNEL(gtune::conv::separable_tile<double, 3>);
GTUNE_FFT(unsigned char);
GTUNE_FFT(unsigned short);
GTUNE_FFT(float);
GTUNE_FFT(double);
GTUNE_HOST_KERNEL(gtune::conv::fft_multiply<float>);
GTUNE_HOST_KERNEL(gtune::conv::fft_multiply<double>);

namespace gtune::conv {

const std::vector<Case>& cases() {
  using enum ElementType;
  using enum Variant;
  constexpr Staging kDirect = Staging::kNone;
  constexpr Staging kTile = Staging::kShared;
  const std::string uneven = "[1 2 -3;2 4 -6]/7";
  const std::vector<std::string> any{"5x3", "1x1", "2x4", "9x1", "1x6"};
  const std::vector<std::string> wide{"7x4", "1x1", "2x3", "3x1", "6x2", "18x2", "37x3"};
  const std::vector<std::string> separable{"gaussian:2", uneven, "[1 3;-2 -6;4 12;1 3]/9", "gaussian:4.5"};
  const auto fft = [](int tile, int group_mib) {
    return Tuning{.variant = kFft, .tile = tile, .group_mib = group_mib};
  };
  static const std::vector<Case> kCases{
      {"global_f32", kF32, {}, any},
      {"constant_u8", kU8, {.variant = kConstant, .block_x = 32, .block_y = 2}, any},
      {"constant_f64", kF64, {.variant = kConstant, .block_x = 5, .block_y = 3}, any},
      {"shared_f16", kF16, {.variant = kShared, .block_x = 8, .block_y = 4}, any},
      {"shared_tile_f64", kF64, {.variant = kSharedTile, .block_x = 8, .block_y = 4}, any},
      {"patch_f32",
       kF32,
       {.variant = kRegisterTile,
        .columns = 4,
        .rows = 4,
        .warps_y = 2,
        .fixed = 1,
        .constant = 1,
        .prefetch = 3},
       {"7x7"}},
      {"patch_u8", kU8, {kRegisterTile, kDirect, 8, 2, 1, 1, 1, 1}, {"3x3", "[0 -1 0;-1 5 -1;0 -1 0]"}},
      {"patch_f16", kF16, {kRegisterTile, kDirect, 4, 3, 2, 1, 1, 1}, {"2x4"}},
      {"patch_f64", kF64, {kRegisterTile, kDirect, 4, 2, 1, 2, 1, 1}, {"6x1"}},
      {"row_f32", kF32, {kRegisterTile, kTile, 16, 1, 2, 1, 0, 0}, wide},
      {"row_u8", kU8, {kRegisterTile, kTile, 4, 1, 3, 1, 0, 1}, wide},
      {"row_f64", kF64, {kRegisterTile, kTile, 8, 1, 1, 2, 0, 1}, wide},
      {"fixed_row_f32", kF32, {kRegisterTile, kTile, 32, 1, 1, 1, 1, 1}, {"15x3"}},
      {"fixed_row_f16", kF16, {kRegisterTile, kTile, 8, 1, 2, 1, 1, 0}, {"6x5"}},
      {"separable_patch_u8", kU8, {kSeparable, kDirect, 4, 4, 1, 1}, {"gaussian:3"}},
      {"separable_patch_f32", kF32, {kSeparable, kDirect, 8, 2, 1, 2}, {uneven}},
      {"separable_tile_f16", kF16, {kSeparable, kTile, 4, 4, 1, 1}, separable},
      {"separable_tile_f64", kF64, {kSeparable, kTile, 2, 3, 2, 2}, separable},
      {"two_passes_u8", kU8, {kSeparable, Staging::kScratch, 16, 1, 2, 1}, separable},
      {"fft_u8", kU8, fft(16, 1), any},
      {"fft_f16", kF16, fft(16, 0), any},
      {"fft_f32", kF32, fft(12, 1), any},
      {"fft_f64", kF64, fft(16, 1), any}};
  return kCases;
}

const Case& case_named(const std::string& name) { return *std::ranges::find(cases(), name, &Case::name); }

Workload workload_of(ElementType precision, const Shape& shape, const std::string& filter, Border border) {
  return {"conv",
          {shape.width, shape.height},
          precision,
          shape.batch,
          {{"filter", filter}, {"border", std::string{name(border)}}}};
}

harness::Batch telling_inputs(const Workload& workload) {
  harness::Batch inputs = harness::random_inputs(family(), workload);
  if (workload.precision != ElementType::kU8) return inputs;
  std::minstd_rand random;
  for (std::byte& pixel : inputs[0]) pixel = static_cast<std::byte>(random() % 256);
  return inputs;
}

testing::AssertionResult is_right(const Workload& workload, const Tuning& tuning,
                                  const harness::Batch& inputs, harness::Order order,
                                  harness::Misalignment misalignment) {
  const harness::Batch outputs =
      harness::run_job(family(), workload, config_of(tuning), inputs, {order}, misalignment);
  const testing::AssertionResult near = harness::matches_reference(family(), workload, inputs, outputs);
  if (!near || tuning.variant == Variant::kFft) return near;
  Bytes ordered(inputs[0].size());
  ordered_reference(problem_of(workload), tuning.variant == Variant::kSeparable, workload.batch,
                    inputs[0].data(), ordered.data());
  if (ordered == outputs[0]) return testing::AssertionSuccess();
  return testing::AssertionFailure() << to_text(workload) << ": not the ordered reference to the bit";
}

}  // namespace gtune::conv
