// Turns a problem and a configuration into launches.
#pragma once

#include <cmath>

#include "kernels/runtime/launches.hpp"
#include "kernels/smooth/pass.hpp"
#include "kernels/smooth/problem.hpp"

namespace gtune::smooth {

enum class Variant : std::uint8_t {
  kPlain,
  kSharedTile,
  kSharedFused,
  kRegisterTile,
  kRegisterStrip,
  kWholeShared,
  kWholeRegisters,
};

/// `gtune list smooth` explains each value. A variant ignores those that it does not have.
struct Tuning {
  Variant variant = Variant::kPlain;
  int block_x = kWarpSize;
  int block_y = 1;
  int columns = 1;
  int rows = 1;
  int vector = 1;
  int depth = 1;
  int regroup = 0;
  int ahead = 1;
  int strips_per_sm = 1;
  int prefetch = 0;
};

/// The configuration for sizes and GPUs that were never tuned. Two kernels cover all sizes and rounds.
constexpr Tuning default_tuning(Arithmetic arithmetic) {
  const std::size_t bytes = pixel_bytes(arithmetic);
  return {Variant::kRegisterTile, kWarpSize, 8, bytes < 4 ? 8 : 4, 11, bytes == 8 ? 2 : 4, 12};
}
constexpr Tuning default_tuning(const Problem& problem) { return default_tuning(problem.arithmetic); }

/// Rounds are spread evenly over the passes: 32 at depth 12 go as 11, 11 and 10.
constexpr int pass_count(const Problem& problem, const Tuning& tuning) {
  return divide_up(problem.rounds, tuning.depth);
}

/// A winner for fewer rounds may fuse too few for this problem, and the default is then the better guess.
constexpr bool is_deep_enough(const Problem& problem, const Tuning& tuning) {
  return pass_count(problem, tuning) <= pass_count(problem, default_tuning(problem.arithmetic));
}

constexpr int row_register_bytes(const Problem& problem, const Tuning& tuning) {
  return tuning.columns * static_cast<int>(std::max<std::size_t>(pixel_bytes(problem.arithmetic), 2));
}

constexpr int max_patch_warps(const Problem& problem, const Tuning& tuning) {
  return max_patch_threads(tuning.rows * row_register_bytes(problem, tuning)) / kWarpSize;
}

constexpr int halo_columns(int rounds, int vector) { return divide_up(rounds, vector) * vector; }

/// Whether the tuning can compute this image. Only the whole-image variants restrict the size.
constexpr bool fits(const Problem& problem, const Tuning& tuning) {
  if (tuning.variant == Variant::kWholeShared) return image_bytes(problem) <= (std::size_t{1} << 20U);
  if (tuning.variant != Variant::kWholeRegisters) return true;
  if (problem.width % tuning.columns != 0 || problem.height % tuning.rows != 0) return false;
  const int across = problem.width / tuning.columns;
  return across <= kWarpSize &&
         divide_up(problem.height / tuning.rows, kWarpSize / across) <= max_patch_warps(problem, tuning);
}

/// One pass over one image.
struct Launch {
  runtime::Kernel kernel;
  runtime::Geometry geometry;
  Pass pass;
};

namespace launches {

using runtime::extent;
using runtime::grid_of;

inline runtime::Kernel kernel(const std::string& name, const Problem& problem,
                              std::initializer_list<int> arguments) {
  constexpr const char* kTypes[] = {"gtune::smooth::U8", "gtune::smooth::MatlabU8", "gtune::smooth::F16",
                                    "gtune::smooth::F32", "gtune::smooth::F64"};
  const bool is_shared = name == "shared_tile" || name == "shared_fused";
  return {"kernels/smooth/cuda/" + (is_shared ? "shared_tiles" : name) + ".cuh",
          runtime::instantiate(("gtune::smooth::" + name).c_str(),
                               kTypes[static_cast<int>(problem.arithmetic)], arguments)};
}

inline Pass pass_of(const Problem& problem, int rounds, int halo, int tile_width, int tile_height,
                    int prefetch_rows = 0) {
  const double scale = 1 / std::pow(5.0, rounds);
  return {problem.width, problem.height,           rounds, halo, tile_width, tile_height, 0, prefetch_rows,
          scale,         static_cast<float>(scale)};
}

inline std::size_t tile_bytes(const Problem& problem, const Pass& pass) {
  return pixel_bytes(problem.arithmetic) * pass.tile_width * pass.tile_height;
}

/// Shared memory holds two edges, once for odd rounds and once for even rounds.
inline std::size_t edge_bytes(const Problem& problem, const Tuning& tuning, int warps) {
  return std::size_t{4} * warps * kWarpSize * row_register_bytes(problem, tuning);
}

inline Launch plain(const Problem& problem, const Tuning& tuning) {
  return {kernel("plain", problem, {tuning.rows}),
          {grid_of(problem, tuning.block_x, tuning.block_y * tuning.rows),
           extent(tuning.block_x, tuning.block_y), 0},
          pass_of(problem, 1, 0, 0, 0)};
}

inline Launch shared_tile(const Problem& problem, const Tuning& tuning) {
  const int height = tuning.block_y * tuning.rows;
  const Pass pass = pass_of(problem, 1, 1, tuning.block_x + 2, height + 2);
  return {kernel("shared_tile", problem, {}),
          {grid_of(problem, tuning.block_x, height), extent(tuning.block_x, tuning.block_y),
           tile_bytes(problem, pass)},
          pass};
}

inline Launch shared_fused(const Problem& problem, const Tuning& tuning, const Pass& pass) {
  return {kernel("shared_fused", problem, {}),
          {grid_of(problem, pass.tile_width - 2 * pass.halo, pass.tile_height - 2 * pass.halo),
           extent(tuning.block_x, tuning.block_y), 2 * tile_bytes(problem, pass)},
          pass};
}

inline Launch register_tile(const Problem& problem, const Tuning& tuning, int rounds) {
  const Pass pass = pass_of(problem, rounds, halo_columns(rounds, tuning.vector), kWarpSize * tuning.columns,
                            tuning.block_y * tuning.rows);
  return {kernel("register_tile", problem, {tuning.columns, tuning.rows, tuning.vector, tuning.regroup}),
          {grid_of(problem, pass.tile_width - 2 * pass.halo, pass.tile_height - 2 * rounds),
           extent(kWarpSize, tuning.block_y), edge_bytes(problem, tuning, tuning.block_y)},
          pass};
}

/// The strips' height depends on the GPU, so that the strips form whole waves at any size and batch.
inline Launch register_strip(const Problem& problem, const Tuning& tuning, int rounds, std::int64_t images,
                             const runtime::Gpu& gpu) {
  const int halo = halo_columns(rounds, tuning.vector);
  const int across = divide_up(problem.width, kWarpSize * tuning.columns - 2 * halo);
  const std::int64_t strips = std::int64_t{gpu.multiprocessors} * tuning.strips_per_sm;
  const auto down = static_cast<int>(std::clamp<std::int64_t>(strips / (across * images), 1, problem.height));
  const int height = divide_up(problem.height, down);
  const int blocks = divide_up(across * divide_up(problem.height, height), tuning.block_y);
  // Regrouping reads one word past a row.
  const std::size_t buffers =
      pixel_bytes(problem.arithmetic) * tuning.columns * kWarpSize * tuning.block_y + 4;
  return {kernel("register_strip", problem,
                 {tuning.columns, rounds, tuning.vector, tuning.regroup, tuning.ahead}),
          {extent(blocks, 1), extent(kWarpSize, tuning.block_y), tuning.regroup != 0 ? buffers : 0},
          pass_of(problem, rounds, halo, kWarpSize * tuning.columns, height + 2 * rounds, tuning.prefetch)};
}

inline Launch whole_registers(const Problem& problem, const Tuning& tuning, int rounds) {
  const int warps = divide_up(problem.height / tuning.rows, kWarpSize / (problem.width / tuning.columns));
  return {kernel("whole_registers", problem, {tuning.columns, tuning.rows, tuning.vector}),
          {extent(1, 1), extent(kWarpSize, warps), edge_bytes(problem, tuning, warps)},
          pass_of(problem, rounds, 0, problem.width, problem.height)};
}

}  // namespace launches

inline Launch launch_of(const Problem& problem, const Tuning& tuning, int rounds, std::int64_t images,
                        const runtime::Gpu& gpu) {
  switch (tuning.variant) {
    case Variant::kSharedTile:
      return launches::shared_tile(problem, tuning);
    case Variant::kSharedFused:
      return launches::shared_fused(
          problem, tuning,
          launches::pass_of(problem, rounds, rounds, tuning.block_x, tuning.block_y * tuning.rows));
    case Variant::kWholeShared:
      return launches::shared_fused(problem, tuning,
                                    launches::pass_of(problem, rounds, 0, problem.width, problem.height));
    case Variant::kRegisterTile:
      return launches::register_tile(problem, tuning, rounds);
    case Variant::kRegisterStrip:
      return launches::register_strip(problem, tuning, rounds, images, gpu);
    case Variant::kWholeRegisters:
      return launches::whole_registers(problem, tuning, rounds);
    case Variant::kPlain:
      break;
  }
  return launches::plain(problem, tuning);
}

/// Rows that do not start on a vector's boundary are read pixel by pixel, and regrouped to be written.
inline Tuning for_alignment(Tuning tuning, const Problem& problem, const runtime::Buffers& buffers) {
  const std::uintptr_t offsets = reinterpret_cast<std::uintptr_t>(buffers.inputs[0]) |
                                 reinterpret_cast<std::uintptr_t>(buffers.outputs[0]) |
                                 pixel_bytes(problem.arithmetic) * problem.width;
  if (tuning.vector > 1 && offsets % (pixel_bytes(problem.arithmetic) * tuning.vector) != 0) {
    tuning.vector = 1;
    tuning.regroup = 1;
  }
  return tuning;
}

/// Splits the launch if the rows of blocks, or the images, exceed a grid's limit. `more` are the further
/// arguments of a kernel that fuses another step into the pass.
template <class... More>
void enqueue_pass(runtime::Backend& backend, const Launch& launch, const std::byte* in, std::byte* out,
                  std::size_t bytes_per_image, std::int64_t images, runtime::Stream stream, More... more) {
  Pass pass = launch.pass;
  runtime::for_each_grid(
      launch.geometry, images, [&](const runtime::Geometry& part, std::int64_t image, int row) {
        const std::size_t offset = bytes_per_image * static_cast<std::size_t>(image);
        pass.first_block_row = row;
        backend.launch(launch.kernel, part, stream, in + offset, out + offset, pass, more...);
      });
}

/// The passes alternate between the output and scratch, so that the last one lands in the output.
inline void enqueue(runtime::Backend& backend, const Tuning& wanted, const Problem& problem,
                    const runtime::Buffers& buffers, std::int64_t images, runtime::Stream stream) {
  const std::byte* in = buffers.inputs[0];
  if (problem.rounds == 0) {
    backend.copy(buffers.outputs[0], in, image_bytes(problem) * static_cast<std::size_t>(images), stream);
    return;
  }
  const Tuning tuning = for_alignment(wanted, problem, buffers);
  int rounds_left = problem.rounds;
  Launch launch{};
  for (int passes_left = pass_count(problem, tuning); passes_left > 0; --passes_left) {
    const int rounds = divide_up(rounds_left, passes_left);
    std::byte* out = passes_left % 2 == 1 ? buffers.outputs[0] : buffers.scratch;
    if (launch.pass.rounds != rounds) launch = launch_of(problem, tuning, rounds, images, backend.gpu());
    enqueue_pass(backend, launch, in, out, image_bytes(problem), images, stream);
    in = out;
    rounds_left -= rounds;
  }
}

inline runtime::Job job_of(const Problem& problem, const Tuning& tuning) {
  const std::size_t bytes = image_bytes(problem);
  return {{bytes}, {bytes}, pass_count(problem, tuning) > 1 ? bytes : 0, runtime::enqueuing(problem, tuning)};
}

}  // namespace gtune::smooth
