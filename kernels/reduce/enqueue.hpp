// Turns a problem and a configuration into launches.
#pragma once

#include "kernels/reduce/tuning.hpp"
#include "kernels/runtime/launches.hpp"

namespace gtune::reduce {

/// Images that one grid can take.
struct Slice {
  const std::byte* in;
  std::byte* out;
  std::byte* scratch;
  unsigned images;
  runtime::Stream stream;
};

namespace launches {

inline runtime::Kernel kernel(const std::string& file, const std::string& name, const Problem& problem,
                              std::initializer_list<int> arguments) {
  constexpr const char* kRules[] = {"gtune::reduce::Sum<", "gtune::reduce::Min<", "gtune::reduce::Max<"};
  const std::string rule =
      std::string{kRules[static_cast<int>(problem.op)]} + runtime::kernel_type(problem.pixel) + '>';
  return {"kernels/reduce/cuda/" + file + ".cuh",
          runtime::instantiate(("gtune::reduce::" + name).c_str(), rule.c_str(), arguments)};
}

inline bool on_vectors(const Problem& problem, const Slice& slice) {
  const std::size_t stride = slice.images > 1 ? image_bytes(problem) : 0;
  return (reinterpret_cast<std::uintptr_t>(slice.in) | stride) % kVectorBytes == 0;
}

/// Each pass keeps its totals after those of the pass before.
inline void tree(runtime::Backend& backend, const Problem& problem, const Tuning& tuning,
                 const Slice& slice) {
  const auto block = static_cast<unsigned>(tuning.block);
  const std::byte* totals = nullptr;
  std::byte* next_totals = slice.scratch;
  for (std::int64_t length = problem.length;;) {
    const auto blocks = static_cast<unsigned>(divide_up<std::int64_t>(length, block));
    backend.launch(kernel("tree", "tree", problem, {}),
                   {{blocks, slice.images}, {block}, block * state_bytes(problem)}, slice.stream, slice.in,
                   totals, length, next_totals, slice.out);
    if (blocks == 1) return;
    totals = next_totals;
    next_totals += state_bytes(problem) * blocks * slice.images;
    length = blocks;
  }
}

inline void groups(runtime::Backend& backend, const Problem& problem, const Tuning& tuning,
                   const Slice& slice) {
  const auto block = static_cast<unsigned>(tuning.block);
  Groups split{static_cast<unsigned>(problem.length), slice.images, 0, on_vectors(problem, slice)};
  while (1 << split.lane_bits < tuning.lanes) ++split.lane_bits;
  backend.launch(kernel("folds", "groups", problem, {tuning.loads, tuning.streaming}),
                 {{divide_up(slice.images << split.lane_bits, block)}, {block}}, slice.stream, slice.in,
                 slice.out, split);
}

constexpr Finish finish_of(const Tuning& tuning) {
  if (tuning.variant == Variant::kSecondKernel) return Finish::kSecondKernel;
  if (tuning.variant == Variant::kLastBlock) return Finish::kLastBlock;
  return tuning.variant == Variant::kAtomics ? Finish::kAtomics : Finish::kCollector;
}

constexpr std::size_t record_words(const Problem& problem, const Tuning& tuning) {
  const Finish finish = finish_of(tuning);
  if (finish != Finish::kSecondKernel && piece_count(problem, tuning) == 1) return 0;
  const std::size_t totals =
      finish == Finish::kAtomics ? 1 : static_cast<std::size_t>(piece_count(problem, tuning));
  return 1 + divide_up<std::size_t>(totals * state_bytes(problem), 8);
}

inline void pieces(runtime::Backend& backend, const Problem& problem, const Tuning& tuning,
                   const Slice& slice) {
  const Pieces split{static_cast<unsigned long long>(problem.length),
                     static_cast<unsigned>(piece_vectors(problem, tuning) * vector_pixels(problem)),
                     static_cast<unsigned>(piece_count(problem, tuning)),
                     static_cast<unsigned>(record_words(problem, tuning)), on_vectors(problem, slice)};
  const runtime::Extent block{static_cast<unsigned>(tuning.block)};
  backend.launch(kernel("pieces", "pieces", problem,
                        {static_cast<int>(finish_of(tuning)), tuning.block, tuning.loads, tuning.streaming}),
                 {{split.count, slice.images}, block, kPieceSharedBytes}, slice.stream, slice.in, slice.out,
                 slice.scratch, split);
  if (tuning.variant != Variant::kSecondKernel) return;
  backend.launch(kernel("pieces", "totals", problem, {tuning.block}),
                 {{1, slice.images}, block, kPieceSharedBytes}, slice.stream, slice.out, slice.scratch,
                 split);
}

}  // namespace launches

/// The scratch for one image. An image that one block or one group reduces needs none.
constexpr std::size_t scratch_bytes(const Problem& problem, const Tuning& tuning) {
  if (tuning.variant == Variant::kGroups) return 0;
  if (tuning.variant != Variant::kTree) return 8 * launches::record_words(problem, tuning);
  std::size_t bytes = 0;
  for (std::int64_t length = problem.length; length > tuning.block;) {
    length = divide_up<std::int64_t>(length, tuning.block);
    bytes += state_bytes(problem) * static_cast<std::size_t>(length);
  }
  return bytes;
}

/// Slices follow each other in the stream, so they can share scratch.
inline void enqueue(runtime::Backend& backend, const Tuning& tuning, const Problem& problem,
                    const runtime::Buffers& buffers, std::int64_t images, runtime::Stream stream) {
  const bool in_groups = tuning.variant == Variant::kGroups;
  const std::int64_t most = in_groups ? std::int64_t{1} << 26 : runtime::kMaxGridSide;
  auto* launch = in_groups ? launches::groups : launches::pieces;
  if (tuning.variant == Variant::kTree) launch = launches::tree;
  for (std::int64_t first = 0; first < images; first += most) {
    const auto done = static_cast<std::size_t>(first);
    launch(
        backend, problem, tuning,
        {buffers.inputs[0] + done * image_bytes(problem), buffers.outputs[0] + done * result_bytes(problem),
         buffers.scratch, static_cast<unsigned>(std::min(most, images - first)), stream});
  }
}

inline runtime::Job job_of(const Problem& problem, const Tuning& tuning) {
  runtime::Job job{{image_bytes(problem)},
                   {result_bytes(problem)},
                   scratch_bytes(problem, tuning),
                   runtime::enqueuing(problem, tuning)};
  if (job.scratch_bytes == 0 || tuning.variant == Variant::kTree) return job;
  job.prepare = [bytes = job.scratch_bytes](runtime::Backend& backend, const runtime::Buffers& buffers,
                                            std::int64_t images, runtime::Stream stream) {
    backend.zero(buffers.scratch, bytes * static_cast<std::size_t>(images), stream);
  };
  return job;
}

}  // namespace gtune::reduce
