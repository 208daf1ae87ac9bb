// Every variant and the CPU version against the reference, on the data that a sweep uses.
#include <gtest/gtest.h>

#include "kernels/reduce/cpu/reduce_cpu.hpp"
#include "tests/kernels/harness/device_buffer.hpp"
#include "tests/kernels/harness/run_job.hpp"
#include "tests/kernels/harness/sparse_buffer.hpp"
#include "tests/kernels/reduce/cases.hpp"
#include "tests/kernels/reduce/workloads.hpp"

namespace gtune::reduce {
namespace {

using harness::Order;

/// The datasets take the thread orders and the misalignments in turn.
void expect_right(const Workload& workload, const std::vector<Config>& configs) {
  unsigned turn = 0;
  for (const Dataset& dataset : datasets_of(workload)) {
    for (const Config& config : configs) {
      ++turn;
      const harness::Batch outputs =
          harness::run_job(family(), workload, config, dataset.inputs, {every<Order>().at(turn % 3), turn},
                           {turn % 2 * turn % 16, 1});
      EXPECT_TRUE(passes(outputs[0], dataset))
          << to_text(workload) << ' ' << to_text(config) << ' ' << dataset.name;
    }
  }
}

TEST(ReduceKernels, AreRightOnTinyImages) {
  for (const int length : {1, 3, 16, 64, 67}) {
    for (const Workload& workload : workloads_of(length, 19)) expect_right(workload, cases_for(workload));
  }
}

TEST(ReduceKernels, AreRightAroundTheEndOfAPiece) {
  for (const int past_the_end : {-1, 0, 1}) {
    for (Workload workload : workloads_of(1, 5)) {
      workload.size.set_length("width", 128 * vector_pixels(problem_of(workload)) + past_the_end);
      expect_right(workload, cases_for(workload));
    }
  }
}

TEST(ReduceKernels, AreRightOnImagesOfManyPieces) {
  for (const Workload& workload : workloads_of(9001, 3)) expect_right(workload, cases_for(workload));
}

TEST(ReduceKernels, CollectMorePiecesThanABlockLoadsAtOnce) {
  const Workload workload = workload_of(ElementType::kF64, Op::kSum, 300 * 256 + 1);
  expect_right(workload, cases_for(workload));
}

/// Only each launch's last block runs, on zeros but for the batch's last pixel.
std::uint64_t last_sum(const Workload& workload, const Config& config) {
  const runtime::Job job = family().job(workload, config);
  const auto images = static_cast<std::size_t>(workload.batch);
  const harness::SparseBuffer in{job.input_bytes[0] * images};
  const harness::SparseBuffer out{job.output_bytes[0] * images};
  const harness::SparseBuffer scratch{job.scratch_bytes * images + 1};
  in.data()[job.input_bytes[0] * images - 1] = std::byte{42};
  const Tuning tuning = parameters().tuning_of(config);
  if (tuning.variant == Variant::kAtomics)  // As if all the other blocks had added their zeros.
    set_element(scratch.data(), ElementType::kU32, 0,
                static_cast<double>(piece_count(problem_of(workload), tuning) - 1));
  harness::HostBackend backend{{.last_block_only = true}};
  job.enqueue(backend, {{in.data()}, {out.data()}, scratch.data()}, workload.batch, nullptr);
  return static_cast<std::uint64_t>(element_at(out.data(), ElementType::kU64, images - 1));
}

TEST(ReduceKernels, ReachTheLastOfManyImages) {
  const Workload workload = workload_of(ElementType::kU8, Op::kSum, 63, (1 << 26) + (1 << 22) + 5);
  for (const Config& config : cases_for(workload))
    EXPECT_EQ(last_sum(workload, config), 42U) << to_text(config);
}

TEST(ReduceKernels, ReachTheEndOfAnImagePastFourBillionPixels) {
  const Workload workload{"reduce", {65539, 65537}, ElementType::kU8};
  for (const Config& config : cases_for(workload)) {
    // The other finishes would wait for blocks that do not run here, and they find their pixels as atomics
    // do.
    const Variant variant = parameters().tuning_of(config).variant;
    if (variant != Variant::kTree && variant != Variant::kAtomics) continue;
    EXPECT_EQ(last_sum(workload, config), 42U) << to_text(config);
  }
}

TEST(ReduceOnCpu, IsRightAndHasTheSameBitsWithAnyThreadsAndInstructions) {
  for (const int length : {1, 31, 67, 8192, 8193, 30011}) {
    for (const Workload& workload : workloads_of(length, 5)) {
      for (const Dataset& dataset : datasets_of(workload)) {
        const auto results = [&](const CpuConfig& config) {
          const harness::DeviceBuffer out{dataset.expected[0].size()};
          cpu_job_of(problem_of(workload), config)({{dataset.inputs[0].data()}, {out.data()}},
                                                   workload.batch);
          return out.contents();
        };
        const Bytes plain = results({1, InstructionSet::kBaseline});
        EXPECT_TRUE(passes(plain, dataset)) << to_text(workload) << ' ' << dataset.name;
        EXPECT_EQ(results({3}), plain) << to_text(workload) << ' ' << dataset.name;
      }
    }
  }
}

}  // namespace
}  // namespace gtune::reduce
