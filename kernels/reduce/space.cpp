#include "kernels/reduce/space.hpp"

#include <bit>
#include "kernels/reduce/from_records.hpp"

namespace gtune::reduce {
namespace {

constexpr Tuning kSmallestPiece{.block = 128, .loads = 2};

// NOLINTBEGIN(readability-identifier-naming): they are called as functions
constexpr Prefer<tuning_of> prefer;
constexpr Require<tuning_of> require;
// NOLINTEND(readability-identifier-naming)

Parameter block(Integers values, bool compiled_in) {
  return {"block", "threads in a block", std::move(values), 64, 1024, compiled_in};
}
Parameter loads(Integers values, int most) {
  return {"loads", "16-byte loads that a thread has in flight", std::move(values), 1, most, true};
}

/// It is not left to the timing, which cannot see what it costs once other work has filled L2.
Parameter streaming(const Workload& workload, const DeviceInfo& gpu) {
  const bool outgrows_l2 =
      static_cast<std::int64_t>(image_bytes(problem_of(workload))) * workload.batch > gpu.l2_bytes;
  return {"streaming", "1 loads past L1, for a batch that outgrows L2", {outgrows_l2 ? 1 : 0}, 0, 1, true};
}

Constraint block_halves() {
  return require("the block is a power of two",
                 [](const Tuning& t) { return std::has_single_bit(static_cast<unsigned>(t.block)); });
}

VariantSpace tree() {
  return {"tree",
          "one value for each thread, halved in shared memory, in as many launches as it takes",
          {block({256, 512}, false)},
          {block_halves()}};
}

VariantSpace pieces(Variant variant, const char* summary, const Workload& workload, const DeviceInfo& gpu) {
  const Problem problem = problem_of(workload);
  const auto blocks = [problem, images = workload.batch](const Tuning& t) {
    return piece_count(problem, t) * images;
  };
  return {std::string{name(variant)},
          summary,
          {block({kSmallestPiece.block, 256, 512, 1024}, true),
           loads({kSmallestPiece.loads, 4, 8}, 16),
           streaming(workload, gpu),
           {"steps", "how often a thread does its loads", {1, 4}, 1, kMaxThreadVectors}},
          {block_halves(),
           require("the loads fit in registers", [](const Tuning& t) { return t.block * t.loads <= 8192; }),
           require("a thread is asked for at most 256 vectors",
                   [](const Tuning& t) { return std::int64_t{t.loads} * t.steps <= kMaxThreadVectors; }),
           require("the bits are the same in every run, if deterministic=1",
                   [problem, wanted = is_deterministic(workload)](const Tuning& t) {
                     return !wanted || is_reproducible(problem, t);
                   }),
           prefer("the image fills half of a piece, or no piece is smaller", {"block", "loads", "steps"},
                  [problem](const Tuning& t) {
                    return piece_vectors(problem, t) < 2 * image_vectors(problem) ||
                           piece_vectors(problem, t) == piece_vectors(problem, kSmallestPiece);
                  }),
           prefer("several steps leave a block for each multiprocessor", {"steps"},
                  [blocks, least = gpu.processors](const Tuning& t) {
                    return t.steps == 1 || blocks(t) >= least;
                  }),
           prefer("several steps make longer pieces than one does", {"steps"}, [problem](const Tuning& t) {
             return t.steps == 1 ||
                    piece_vectors(problem, t) > piece_vectors(problem, {.block = t.block, .loads = t.loads});
           })}};
}

VariantSpace groups(const Workload& workload, const DeviceInfo& gpu) {
  const Problem problem = problem_of(workload);
  const std::int64_t vectors = image_vectors(problem);
  return {"groups",
          "a few lanes of a warp take a whole small image",
          {block({128, 256}, false),
           loads({1, 2, 4}, 8),
           streaming(workload, gpu),
           {"lanes", "lanes for each image", {1, 2, 4, 8, 16, 32}, 1, kWarpSize}},
          {block_halves(),
           require("the lanes are a power of two",
                   [](const Tuning& t) { return std::has_single_bit(static_cast<unsigned>(t.lanes)); }),
           require("a lane has at most 256 vectors", [problem](const Tuning& t) { return fits(problem, t); }),
           prefer("every lane has a pixel, and every load a vector", {"lanes", "loads"},
                  [problem, vectors](const Tuning& t) {
                    return t.lanes <= problem.length && std::int64_t{t.lanes} * (t.loads - 1) < vectors;
                  }),
           prefer("a lane takes one to four steps, unless it has a whole warp", {"lanes", "loads"},
                  [vectors](const Tuning& t) {
                    const std::int64_t step = std::int64_t{t.lanes} * t.loads;
                    return t.lanes <= 4 * vectors && (t.lanes == kWarpSize || vectors <= 4 * step);
                  })}};
}

}  // namespace

Space gpu_space(const Workload& workload, const DeviceInfo& gpu) {
  return {tree(),
          pieces(Variant::kSecondKernel, "vector loads and shuffles; a second launch combines the blocks",
                 workload, gpu),
          pieces(Variant::kLastBlock, "the same, and the last block to finish combines them", workload, gpu),
          pieces(Variant::kAtomics, "the same, and atomics combine them", workload, gpu),
          pieces(Variant::kCollector, "the same, and the last block to start waits for the others' totals",
                 workload, gpu),
          groups(workload, gpu)};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  return {{"cpu",
           "threaded and vectorised, with the same bits for any number of threads",
           {threads_parameter(workload, cpu.processors)},
           {}}};
}

}  // namespace gtune::reduce
