// The launches of the variants that sum directly.
#pragma once

#include <cstring>

#include "kernels/conv/tuning.hpp"
#include "kernels/runtime/launches.hpp"

namespace gtune::conv {

/// One kernel on one image. It takes (in, out, pass, taps).
struct Launch {
  runtime::Kernel kernel;
  runtime::Geometry geometry;
  Pass pass{};
  std::vector<std::byte> taps;  ///< As the kernel reads them.
  bool taps_by_value = false;   ///< If false, the kernel takes the address of a copy on the GPU.
};

namespace launches {

using runtime::extent;
using runtime::grid_of;

/// Part of the flipped filter.
struct Piece {
  int column = 0;
  int row = 0;
  int width = 0;
  int height = 0;
};

inline Piece whole(const Filter& filter) { return {0, 0, filter.width, filter.height}; }

inline Pass pass_of(const Problem& problem, const Piece& piece) {
  Pass pass{};
  pass.width = problem.width;
  pass.height = problem.height;
  pass.border = problem.border;
  pass.filter_width = piece.width;
  pass.filter_height = piece.height;
  pass.left = reach_back(problem.filter.width) - piece.column;
  pass.top = reach_back(problem.filter.height) - piece.row;
  return pass;
}

inline void write_tap(std::byte* to, double tap, ElementType type) {
  const auto narrow = static_cast<float>(tap);
  std::memcpy(to, type == ElementType::kF64 ? static_cast<const void*>(&tap) : &narrow, sum_bytes(type));
}

/// The flipped taps in the type of the sums. Each row follows `lead` unused taps, and rows lie `pitch` apart.
inline std::vector<std::byte> laid_out(const Filter& filter, const Piece& piece, ElementType type, int lead,
                                       int pitch) {
  const auto bytes = static_cast<std::size_t>(sum_bytes(type));
  std::vector<std::byte> taps(bytes * pitch * piece.height);
  for (int i = 0; i < piece.height; ++i) {
    for (int j = 0; j < piece.width; ++j) {
      write_tap(&taps[bytes * (i * pitch + lead + j)],
                filter.taps.rbegin()[(piece.row + i) * filter.width + piece.column + j], type);
    }
  }
  return taps;
}

inline std::vector<std::byte> taps_of(const Problem& problem, const Piece& piece, int lead = 0) {
  return laid_out(problem.filter, piece, problem.type, lead, tap_pitch(lead + piece.width));
}

/// The filter's row, followed by its column.
inline std::vector<std::byte> factored_taps(const Problem& problem, int lead) {
  const Factors factors = factors_of(problem.filter, problem.type).value_or(Factors{});
  const Filter column{factors.column.height, 1, factors.column.taps};
  auto taps =
      laid_out(factors.row, whole(factors.row), problem.type, lead, tap_pitch(lead + factors.row.width));
  const auto more = laid_out(column, whole(column), problem.type, 0, tap_pitch(column.width));
  taps.insert(taps.end(), more.begin(), more.end());
  return taps;
}

inline runtime::Kernel kernel(const std::string& file, const std::string& name, const std::string& types,
                              std::initializer_list<int> arguments) {
  return {"kernels/conv/cuda/" + file + ".cuh",
          runtime::instantiate(("gtune::conv::" + name).c_str(), types.c_str(), arguments)};
}

/// Splits the filter into pieces that each fit one launch's parameters, in the order in which they are
/// summed.
inline std::vector<Piece> pieces_of(const Problem& problem) {
  const Filter& filter = problem.filter;
  const int capacity = kLargeParameterBytes / sum_bytes(problem.type);
  const int columns = std::min(filter.width, capacity - 4);
  const int rows = std::max(capacity / tap_pitch(filter.width + 3), 1);
  std::vector<Piece> pieces;
  for (int row = 0; row < filter.height; row += rows) {
    for (int column = 0; column < filter.width; column += columns)
      pieces.push_back(
          {column, row, std::min(columns, filter.width - column), std::min(rows, filter.height - row)});
  }
  return pieces;
}

/// Pads the taps to a size that many filters share, and returns how many taps that size holds.
inline int pad_parameters(Launch& launch, const Problem& problem) {
  const bool is_piece =
      launch.pass.filter_width < problem.filter.width || launch.pass.filter_height < problem.filter.height;
  launch.taps.resize(is_piece || launch.taps.size() > kSmallParameterBytes ? kLargeParameterBytes
                                                                           : kSmallParameterBytes);
  return static_cast<int>(launch.taps.size()) / sum_bytes(problem.type);
}

constexpr bool keeps_taps_constant(const Tuning& tuning) {
  return tuning.variant == Variant::kConstant || tuning.variant == Variant::kSharedTile ||
         (tuning.variant == Variant::kRegisterTile && tuning.constant != 0);
}

inline Launch plain(const Problem& problem, const Tuning& tuning, const Piece& piece) {
  const char* type = runtime::kernel_type(problem.type);
  Launch launch{{},
                {grid_of(problem, tuning.block_x, tuning.block_y), extent(tuning.block_x, tuning.block_y), 0},
                pass_of(problem, piece),
                taps_of(problem, piece),
                keeps_taps_constant(tuning)};
  const int capacity = launch.taps_by_value ? pad_parameters(launch, problem) : 0;
  if (tuning.variant == Variant::kShared) {
    launch.kernel = kernel("plain", "shared_taps", type, {});
    launch.geometry.shared_bytes = launch.taps.size();
  } else if (tuning.variant == Variant::kSharedTile) {
    launch.kernel = kernel("plain", "shared_tile", type, {capacity});
    launch.geometry.shared_bytes = element_bytes(sum_type(problem.type)) *
                                   (tuning.block_x + piece.width - 1) * (tuning.block_y + piece.height - 1);
  } else {
    launch.kernel = kernel("plain", "plain", type, {capacity});
  }
  return launch;
}

/// Rows that do not start on a vector's boundary are read pixel by pixel.
inline Launch register_patch(const Problem& problem, const Tuning& tuning, bool aligned) {
  const int vector = std::min(tuning.columns, kVectorBytes / static_cast<int>(element_bytes(problem.type)));
  const int access = aligned && problem.width % vector == 0 ? vector : 1;
  const Filter& filter = problem.filter;
  const bool factored = tuning.variant == Variant::kSeparable;
  const int threads_x = tuning.warps_x * kWarpSize;
  Pass pass = pass_of(problem, whole(filter));
  pass.prefetch_rows = tuning.prefetch;
  return {kernel("register_patch", "register_patch", runtime::kernel_type(problem.type),
                 {filter.width, filter.height, tuning.columns, tuning.rows, access, factored ? 1 : 0}),
          {grid_of(problem, threads_x * tuning.columns, tuning.warps_y * tuning.rows),
           extent(threads_x, tuning.warps_y), 0},
          pass,
          factored ? factored_taps(problem, 0) : taps_of(problem, whole(filter)),
          true};
}

/// The problem's type is that of the input. A filter whose halo would take too much shared memory is applied
/// in bands.
inline Launch register_row(const Problem& problem, const Tuning& tuning, const Piece& piece,
                           ElementType out_type) {
  const int bytes = sum_bytes(problem.type);
  const int vector = sums_in_vector(problem.type);
  const int columns = tuning.warps_x * tuning.columns;
  const int rows = tuning.warps_y * kWarpSize;
  Pass pass = pass_of(problem, piece);
  const int lead = lead_of(pass.left, vector);

  const int budget = std::max(kPortableSharedBytes - 4096, 2 * columns * rows * bytes);
  const int widest = std::max((budget / rows / bytes - columns) / 16 * 16 - 16, kMaxFixedWidth + 16);
  pass.band_columns = std::min(lead + piece.width, widest);
  const int pitch = tile_pitch(columns + pass.band_columns - 1, vector);
  const int highest = pass.band_columns < lead + piece.width ? 1 : std::max(budget / pitch - rows + 1, 1);
  pass.band_rows = divide_up(piece.height, divide_up(piece.height, highest));

  Launch launch{{},
                {grid_of(problem, columns, rows), extent(rows, tuning.warps_x),
                 static_cast<std::size_t>(pitch) * (rows + pass.band_rows - 1)},
                pass,
                taps_of(problem, piece, lead),
                keeps_taps_constant(tuning)};
  const int capacity = launch.taps_by_value ? pad_parameters(launch, problem) : 0;
  launch.kernel =
      kernel("register_row", "register_row",
             std::string{runtime::kernel_type(problem.type)} + ", " + runtime::kernel_type(out_type),
             {tuning.columns, tuning.fixed != 0 ? piece.width : 0, capacity});
  return launch;
}

inline Launch separable_tile(const Problem& problem, const Tuning& tuning) {
  const Filter& filter = problem.filter;
  const int vector = sums_in_vector(problem.type);
  const int threads_x = tuning.warps_x * kSeparableLanesAcross;
  const int threads_y = tuning.warps_y * (kWarpSize / kSeparableLanesAcross);
  const int columns = threads_x * vector;
  const int rows = threads_y * tuning.rows;
  const int lead = lead_of(reach_back(filter.width), vector);
  const int pitches = tile_pitch(columns, vector) + tile_pitch(columns + lead + filter.width - 1, vector);
  Launch launch{kernel("separable_tile", "separable_tile", runtime::kernel_type(problem.type), {tuning.rows}),
                {grid_of(problem, columns, rows), extent(threads_x, threads_y),
                 static_cast<std::size_t>(pitches) * (rows + filter.height - 1)},
                pass_of(problem, whole(filter)),
                factored_taps(problem, lead),
                true};
  launch.taps.resize(kSmallParameterBytes);
  return launch;
}

inline std::vector<Launch> two_passes(const Problem& problem, Tuning tuning) {
  const Factors factors = factors_of(problem.filter, problem.type).value_or(Factors{});
  const ElementType sums = sum_type(problem.type);
  tuning.fixed = 0;
  const Launch along =
      register_row({problem.type, problem.width, problem.height, factors.row, problem.border}, tuning,
                   whole(factors.row), sums);
  tuning.fixed = 1;
  return {along, register_row({sums, problem.width, problem.height, factors.column, problem.border}, tuning,
                              whole(factors.column), problem.type)};
}

}  // namespace launches

/// The tuning must fit the problem and must not be an FFT. The last argument says whether the buffers
/// `are_aligned`. If there are several launches, they pass on their unrounded sums through scratch.
inline std::vector<Launch> launches_of(const Problem& problem, const Tuning& tuning, bool aligned) {
  if (is_tiled_in_registers(tuning) && tuning.staging == Staging::kNone)
    return {launches::register_patch(problem, tuning, aligned)};
  if (tuning.variant == Variant::kSeparable) {
    if (tuning.staging == Staging::kScratch) return launches::two_passes(problem, tuning);
    return {launches::separable_tile(problem, tuning)};
  }
  std::vector<Launch> all;
  for (const launches::Piece& piece : launches::keeps_taps_constant(tuning)
                                          ? launches::pieces_of(problem)
                                          : std::vector{launches::whole(problem.filter)}) {
    all.push_back(tuning.variant == Variant::kRegisterTile
                      ? launches::register_row(problem, tuning, piece, problem.type)
                      : launches::plain(problem, tuning, piece));
  }
  return all;
}

}  // namespace gtune::conv
