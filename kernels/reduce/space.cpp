#include "kernels/reduce/family.hpp"

#include <bit>

namespace gtune::reduce {

const ParameterTable<Tuning>& parameters() {
  static const ParameterTable<Tuning> kTable{
      "reduce",
      {{&Tuning::block, {"block", "threads in a block", {}, 64, 1024}},
       {&Tuning::loads, {"loads", "16-byte loads that a thread has in flight", {}, 1, 16, kCompiledIn}},
       {&Tuning::steps, {"steps", "how often a thread does its loads", {1, 4}, 1, kMaxThreadVectors}},
       {&Tuning::lanes, {"lanes", "lanes for each image", {1, 2, 4, 8, 16, 32}, 1, kWarpSize}},
       {&Tuning::streaming,
        {"streaming", "1 loads past L1, for a batch that outgrows L2", {}, 0, 1, kCompiledIn}}}};
  return kTable;
}

namespace {

constexpr Tuning kSmallestPiece{.block = 128, .loads = 2};

/// This is chosen by a rule, because a timing cannot show its cost once other work has filled L2.
Parameter streaming(const Workload& workload, const DeviceInfo& gpu) {
  const bool outgrows_l2 =
      static_cast<std::int64_t>(image_bytes(problem_of(workload))) * workload.batch > gpu.l2_bytes;
  return parameters().get(&Tuning::streaming, {outgrows_l2 ? 1 : 0});
}

Constraint block_halves() {
  return parameters().require("the block is a power of two", [](const Tuning& t) {
    return std::has_single_bit(static_cast<unsigned>(t.block));
  });
}

VariantSpace tree() {
  return {"tree",
          "one value for each thread, halved in shared memory, in as many launches as it takes",
          {parameters().get(&Tuning::block, {256, 512})},
          {block_halves()}};
}

VariantSpace pieces(Variant variant, const char* summary, const Workload& workload, const DeviceInfo& gpu) {
  const Problem problem = problem_of(workload);
  const auto blocks = [problem, images = workload.batch](const Tuning& t) {
    return piece_count(problem, t) * images;
  };
  return {
      std::string{name(variant)},
      summary,
      {parameters().get(&Tuning::block, {kSmallestPiece.block, 256, 512, 1024}, {.compiled_in = true}),
       parameters().get(&Tuning::loads, {kSmallestPiece.loads, 4, 8}), streaming(workload, gpu),
       parameters().get(&Tuning::steps)},
      {block_halves(),
       parameters().require("the loads fit in registers",
                            [](const Tuning& t) { return t.block * t.loads <= 8192; }),
       parameters().require(
           "a thread is asked for at most 256 vectors",
           [](const Tuning& t) { return std::int64_t{t.loads} * t.steps <= kMaxThreadVectors; }),
       parameters().require("the bits are the same in every run, if deterministic=1",
                            [problem, wanted = is_deterministic(workload)](const Tuning& t) {
                              return !wanted || is_reproducible(problem, t);
                            }),
       parameters().prefer("the image fills half of a piece, or no piece is smaller",
                           {&Tuning::block, &Tuning::loads, &Tuning::steps},
                           [problem](const Tuning& t) {
                             return piece_vectors(problem, t) < 2 * image_vectors(problem) ||
                                    piece_vectors(problem, t) == piece_vectors(problem, kSmallestPiece);
                           }),
       parameters().prefer(
           "several steps leave a block for each multiprocessor", {&Tuning::steps},
           [blocks, least = gpu.processors](const Tuning& t) { return t.steps == 1 || blocks(t) >= least; }),
       parameters().prefer(
           "several steps make longer pieces than one does", {&Tuning::steps}, [problem](const Tuning& t) {
             return t.steps == 1 ||
                    piece_vectors(problem, t) > piece_vectors(problem, {.block = t.block, .loads = t.loads});
           })}};
}

VariantSpace groups(const Workload& workload, const DeviceInfo& gpu) {
  const Problem problem = problem_of(workload);
  const std::int64_t vectors = image_vectors(problem);
  return {
      "groups",
      "a few lanes of a warp take a whole small image",
      {parameters().get(&Tuning::block, {128, 256}), parameters().get(&Tuning::loads, {1, 2, 4}, {.max = 8}),
       streaming(workload, gpu), parameters().get(&Tuning::lanes)},
      {block_halves(),
       parameters().require(
           "the lanes are a power of two",
           [](const Tuning& t) { return std::has_single_bit(static_cast<unsigned>(t.lanes)); }),
       parameters().require("a lane has at most 256 vectors",
                            [problem](const Tuning& t) { return fits(problem, t); }),
       parameters().prefer(
           "every lane has a pixel, and every load a vector", {&Tuning::lanes, &Tuning::loads},
           [problem, vectors](const Tuning& t) {
             return t.lanes <= problem.length && std::int64_t{t.lanes} * (t.loads - 1) < vectors;
           }),
       parameters().prefer("a lane takes one to four steps, unless it has a whole warp",
                           {&Tuning::lanes, &Tuning::loads}, [vectors](const Tuning& t) {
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
  return cpu_space_with("threaded and vectorised, with the same bits for any number of threads", workload,
                        cpu);
}

}  // namespace gtune::reduce
