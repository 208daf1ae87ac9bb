#include <gmock/gmock.h>

#include "kernels/enhance/enqueue.hpp"
#include "tests/kernels/enhance/cases.hpp"
#include "tests/kernels/enhance/workloads.hpp"
#include "tests/kernels/harness/device_buffer.hpp"
#include "tests/kernels/harness/sparse_buffer.hpp"

namespace gtune::enhance {
namespace {

using harness::Order;

constexpr std::array kCurves{"equalize", "stretch", "gamma:0.6"};

class EnhanceKernels : public testing::TestWithParam<Case> {
 protected:
  static Workload workload(const Shape& shape, int rounds, const char* curve) {
    Values settings = GetParam().filter;
    settings.insert({{"rounds", rounds}, {"curve", curve}});
    return workload_of(shape, settings);
  }

  /// The cases rotate through the thread orders, because all orders on every case would take three times as
  /// long.
  void expect_right_on(const Workload& of, const harness::Batch& inputs,
                       harness::Misalignment misalignment = {}) {
    const auto order = static_cast<Order>((runs_ + runs_ / 3) % every<Order>().size());
    ++runs_;
    EXPECT_TRUE(harness::matches_reference(
        family(), of, inputs,
        harness::run_job(family(), of, GetParam().config, inputs, {order}, misalignment)));
  }
  void expect_right(const Workload& of, harness::Misalignment misalignment = {}) {
    expect_right_on(of, photos_of(of), misalignment);
  }

 private:
  std::size_t runs_ = 0;
};
class EnhanceWithoutRounds : public EnhanceKernels {};

std::string case_name(const testing::TestParamInfo<Case>& each) { return each.param.name; }
INSTANTIATE_TEST_SUITE_P(Smooth, EnhanceKernels, testing::ValuesIn(smooth_cases()), case_name);
INSTANTIATE_TEST_SUITE_P(Conv, EnhanceKernels, testing::ValuesIn(conv_cases()), case_name);
INSTANTIATE_TEST_SUITE_P(Smooth, EnhanceWithoutRounds, testing::ValuesIn(smooth_cases()), case_name);

TEST_P(EnhanceKernels, AreRightForEveryCurveOnABatchOfSeveralTilesEachWay) {
  for (const char* curve : kCurves) expect_right(workload({272, 35, 2}, 2, curve));
}

TEST_P(EnhanceKernels, AreRightForOddAndEvenNumbersOfPasses) {
  for (const int rounds : {1, 4, 7}) {
    for (const char* curve : {"equalize", "gamma:0.6"}) expect_right(workload({24, 13, 2}, rounds, curve));
  }
}

/// Repeating the same frames would not reveal leftover counts, because doubled counts give the same table.
TEST_P(EnhanceKernels, AreRightOnFlatTwoValuedAndRichFramesOneCallAfterAnother) {
  for (const char* curve : {"equalize", "stretch"}) {
    const Workload of = workload({104, 11, 3}, 1, curve);
    const runtime::Job job = family().job(of, GetParam().config);
    const harness::DeviceBuffer out{job.output_bytes[0] * of.batch};
    const harness::DeviceBuffer scratch{job.scratch_bytes * of.batch};
    const harness::DeviceBuffer kept{job.kept_bytes};
    const harness::DeviceBuffer host_scratch{job.host_scratch_bytes * of.batch};
    runtime::Buffers buffers{{}, {out.data()}, scratch.data(), kept.data(), host_scratch.data()};
    harness::HostBackend backend{{Order::kShuffled}};
    job.prepare(backend, buffers, of.batch, nullptr);
    for (const Pattern& pattern : family().task(of).patterns) {
      const harness::Batch inputs = frames_of(of, pattern);
      buffers.inputs[0] = inputs[0].data();
      job.enqueue(backend, buffers, of.batch, nullptr);
      EXPECT_TRUE(harness::matches_reference(family(), of, inputs, {out.contents()})) << pattern.name;
    }
  }
}

TEST_P(EnhanceKernels, AreRightOnAwkwardSizes) {
  for (const Shape& shape : {Shape{1, 1, 3}, {1, 19}, {19, 1}, {3, 5, 2}, {251, 11, 2}}) {
    for (const char* curve : {"equalize", "gamma:0.6"}) expect_right(workload(shape, 2, curve));
  }
}

TEST_P(EnhanceKernels, AreRightOnPointersThatAreOffByAPixel) {
  for (const char* curve : {"stretch", "gamma:0.6"}) {
    expect_right(workload({48, 9, 2}, 1, curve), {.inputs = 1});
    expect_right(workload({48, 9, 2}, 4, curve), {.outputs = 1});
  }
}

TEST_P(EnhanceWithoutRounds, GiveTheKnownAnswers) {
  for (const KnownCurve& known : known_curves()) {
    EXPECT_EQ(harness::run_job(family(), known.workload(), GetParam().config, as_frame(known.in)),
              as_frame(known.out))
        << known.curve;
  }
}

TEST_P(EnhanceWithoutRounds, AreRightOnFramesThatHaveEveryLevel) {
  for (const char* curve : kCurves) {
    const Workload noisy = workload({264, 31, 2}, 0, curve);
    expect_right_on(noisy, harness::random_inputs(family(), noisy));
  }
}

TEST(EnhanceGroups, MissNoFrameOfABatchThatOutgrowsKeptMemory) {
  const Workload workload = workload_of({3, 1, kFramesAtOnce + 2}, {{"rounds", 0}});
  const harness::Batch inputs = harness::random_inputs(family(), workload);
  for (Case each : smooth_cases()) {
    if (each.name != "round_trips" && each.name != "fused") continue;
    each.config["threads"] = kWarpSize;
    each.config["block_y"] = 1;
    EXPECT_TRUE(harness::matches_reference(family(), workload, inputs,
                                           harness::run_job(family(), workload, each.config, inputs)));
  }
}

/// Only the last block of each launch runs. The GPU has so many multiprocessors that this block alone handles
/// the end of the last frame.
TEST(EnhanceGroups, ReachTheLastPixelOfABatchPast2To32) {
  const Workload workload = workload_of({65536, 49152, 2}, {{"rounds", 1}, {"curve", "gamma:2"}});
  const std::size_t pixels = workload.size.elements() * workload.batch;
  for (const Case& each : smooth_cases()) {
    if (each.config.at("variant") == Value{"round_trips"}) continue;
    const runtime::Job job = family().job(workload, each.config);
    const harness::SparseBuffer in{pixels};
    const harness::SparseBuffer out{pixels};
    const harness::SparseBuffer scratch{job.scratch_bytes * 2};
    const harness::SparseBuffer kept{job.kept_bytes};
    in.data()[pixels - 1] = std::byte{255};
    harness::HostBackend backend{{.gpu = {1 << 22, 1 << 16}, .last_block_only = true}};
    const runtime::Buffers buffers{{in.data()}, {out.data()}, scratch.data(), kept.data()};
    job.prepare(backend, buffers, 2, nullptr);
    job.enqueue(backend, buffers, 2, nullptr);
    EXPECT_EQ(out.data()[pixels - 1], std::byte{51 * 51 / 255}) << each.name;
  }
}

}  // namespace
}  // namespace gtune::enhance
