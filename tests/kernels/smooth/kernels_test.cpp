#include <gmock/gmock.h>

#include "tests/kernels/smooth/cases.hpp"
#include "tests/kernels/smooth/extremes.hpp"

namespace gtune::smooth {
namespace {

using harness::Misalignment;
using harness::Order;

bool takes_whole_images(const Case& each) { return to_text(each.config.at("variant")).starts_with("whole"); }

class SmoothKernel : public testing::TestWithParam<Case> {
 protected:
  static void expect_right_in(Order order, const Shape& shape, int rounds, Misalignment misalignment = {}) {
    const Workload workload = workload_of(GetParam().arithmetic, shape, rounds);
    ASSERT_TRUE(family().suits(workload, GetParam().config)) << to_text(workload);
    const harness::Batch inputs = telling_inputs(workload);
    const harness::Batch outputs =
        harness::run_job(family(), workload, GetParam().config, inputs, {order}, misalignment);
    EXPECT_TRUE(harness::matches_reference(family(), workload, inputs, outputs)) << "order: " << name(order);
  }

  /// The cases rotate through the thread orders, because all orders on every shape would take three times as
  /// long.
  void expect_right(const Shape& shape, int rounds, Misalignment misalignment = {}) {
    expect_right_in(static_cast<Order>(runs_++ % every<Order>().size()), shape, rounds, misalignment);
  }

  static Tuning tuning() { return parameters().tuning_of(GetParam().config); }

  /// The rounds that one pass takes. A whole-image variant takes any number.
  static int one_pass() { return takes_whole_images(GetParam()) ? 3 : tuning().depth; }

  /// What one block, or one strip, writes of an image of 20 rows.
  static Shape inner_tile() {
    const Tuning t = tuning();
    if (t.variant == Variant::kPlain) return {t.block_x, t.block_y * t.rows};
    const Pass pass =
        launch_of({GetParam().arithmetic, 1, 20, t.depth}, t, t.depth, 1, harness::Options{}.gpu).pass;
    return {pass.tile_width - 2 * pass.halo, pass.tile_height - 2 * pass.rounds};
  }

  /// Rows that are aligned, in more than one block or warp each way.
  static Shape ordinary_shape(int batch = 1) {
    if (takes_whole_images(GetParam())) return {24, 44, batch};
    return {inner_tile().width + 2 * tuning().vector, inner_tile().height + 3, batch};
  }

 private:
  std::size_t runs_ = 0;
};

class TiledKernel : public SmoothKernel {};
class WholeImageKernel : public SmoothKernel {};
class FloatingKernel : public SmoothKernel {};

auto cases_where(bool (*wanted)(const Case&)) {
  std::vector<Case> chosen;
  std::ranges::copy_if(cases(), std::back_inserter(chosen), wanted);
  return testing::ValuesIn(chosen);
}
std::string case_name(const testing::TestParamInfo<Case>& each) { return each.param.name; }

INSTANTIATE_TEST_SUITE_P(Harness, SmoothKernel, testing::ValuesIn(cases()), case_name);
INSTANTIATE_TEST_SUITE_P(Harness, TiledKernel,
                         cases_where([](const Case& each) { return !takes_whole_images(each); }), case_name);
INSTANTIATE_TEST_SUITE_P(Harness, WholeImageKernel, cases_where(takes_whole_images), case_name);

INSTANTIATE_TEST_SUITE_P(Harness, FloatingKernel,
                         cases_where([](const Case& each) { return each.arithmetic >= Arithmetic::kF16; }),
                         case_name);

TEST_P(FloatingKernel, NeitherOverflowsNorLosesTinyPixels) {
  Workload workload = workload_of(GetParam().arithmetic, ordinary_shape(), one_pass());
  const Smoother smoother = [&](const harness::Batch& inputs) {
    return harness::run_job(family(), workload, GetParam().config, inputs);
  };
  expect_right_on_patterns(workload, smoother);
  expect_each_pixel_right(workload, smoother);
}

TEST_P(SmoothKernel, IsRightForAnyRounds) {
  for (const int rounds : GetParam().rounds) expect_right(ordinary_shape(), rounds);
}

TEST_P(SmoothKernel, IsRightOnABatchInEveryThreadOrder) {
  for (const Order order : every<Order>()) expect_right_in(order, ordinary_shape(2), one_pass());
}

TEST_P(SmoothKernel, IsRightOnPointersThatAreOffByAPixel) {
  expect_right(ordinary_shape(), one_pass(), {.inputs = 1});
  expect_right(ordinary_shape(), one_pass(), {.outputs = 1});
  expect_right(ordinary_shape(), 2 * one_pass(), {1, 1});
}

TEST_P(TiledKernel, IsRightOnImagesSmallerThanItsHalo) {
  const int vector = tuning().vector;
  for (const Shape& shape :
       {Shape{1, 1, 3}, {1, 19}, {19, 1}, {2, 2}, {3, 5, 2}, {vector, 1}, {2 * vector, 3}}) {
    expect_right(shape, one_pass());
  }
}

TEST_P(TiledKernel, IsRightAroundTheSizeOfATile) {
  const Shape tile = inner_tile();
  for (const int step : {-1, 0, 1}) expect_right({tile.width + step, tile.height + step}, one_pass());
  if (tuning().vector == 1) return;
  for (const int step : {-1, 1})
    expect_right({tile.width + step * tuning().vector, tile.height - step}, one_pass());
}

TEST_P(TiledKernel, IsRightOnPrimeSizesAndSeveralTilesEachWay) {
  expect_right({131, 23}, one_pass());
  expect_right({2 * inner_tile().width + tuning().vector, 2 * inner_tile().height + 1}, one_pass());
}

TEST_P(WholeImageKernel, IsRightOnBatchesOfSmallImages) {
  const Tuning t = tuning();
  for (const Shape& shape : {Shape{64, 64, 3},
                             {24, 20, 5},
                             {t.columns, t.rows, 2},
                             {kWarpSize * t.columns, 2 * t.rows},
                             {t.columns, 37 * t.rows},
                             {17 * t.columns, 3 * t.rows},
                             {3 * t.columns, 5 * t.rows}}) {
    expect_right(shape, 10);
  }
}

TEST(SmoothCases, CoverEveryVariantInEveryArithmetic) {
  const DeviceInfo gpu{.kind = DeviceKind::kGpu, .processors = 2, .shared_bytes_per_block = 65536};
  for (const Arithmetic arithmetic :
       {Arithmetic::kU8, Arithmetic::kMatlabU8, Arithmetic::kF16, Arithmetic::kF32, Arithmetic::kF64}) {
    const Workload workload = workload_of(arithmetic, {64, 64}, 10);
    for (const VariantSpace& variant : family().space(workload, gpu)) {
      const auto covers = [&](const Case& each) {
        return each.arithmetic == arithmetic && each.config.at("variant") == Value{variant.name};
      };
      EXPECT_TRUE(std::ranges::any_of(cases(), covers)) << variant.name << " on " << to_text(workload);
    }
  }
}

TEST(SmoothPatterns, CatchWhatOverflowsOrLosesTinyPixelsAndPassTheCpuVersion) {
  for (const Arithmetic arithmetic : {Arithmetic::kF16, Arithmetic::kF32, Arithmetic::kF64}) {
    const Workload workload = workload_of(arithmetic, {100, 60}, 10);
    const Smoother on_cpu = [&](const harness::Batch& inputs) {
      return harness::run_cpu_job(family(), workload, {{"variant", "cpu"}, {"threads", 2}}, inputs);
    };
    expect_right_on_patterns(workload, on_cpu);
    // Scaling the pixels first, and scaling the result back, is right only in the middle of the range.
    const auto passes_all_when_scaled_by = [&](double factor) {
      const auto scaled = [&](harness::Batch batch, double by) {
        for (std::size_t i = 0; i < std::size_t{100} * 60; ++i)
          set_element(batch[0].data(), workload.precision, i,
                      by * element_at(batch[0].data(), workload.precision, i));
        return batch;
      };
      return std::ranges::all_of(family().task(workload).patterns, [&](const Pattern& pattern) {
        const harness::Batch inputs = inputs_of(family().signature(workload), pattern, 1, 1);
        return static_cast<bool>(harness::matches_reference(
            family(), workload, inputs, scaled(on_cpu(scaled(inputs, factor)), 1 / factor)));
      });
    };
    EXPECT_TRUE(passes_all_when_scaled_by(1));
    EXPECT_FALSE(passes_all_when_scaled_by(2));
    EXPECT_FALSE(passes_all_when_scaled_by(0x1p-12));
  }
}

}  // namespace
}  // namespace gtune::smooth
