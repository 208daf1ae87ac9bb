#include "kernels/smooth/cpu/tile.hpp"

#include "kernels/smooth/cpu/cell_rules.hpp"

namespace gtune::smooth {
namespace {

/// How much of a tile enters the workspace at a time. On Zen 3, 2 KB was 40% slower and 32 KB up to 45%.
constexpr std::int64_t kStepBytes = 8192;

std::int64_t wrap(std::int64_t index, std::int64_t size) { return (index % size + size) % size; }

template <typename Loops>
void load_wrapping(const typename Loops::Pixel* row, std::int64_t width, std::int64_t x, std::int64_t count,
                   typename Loops::Cell* cells) {
  for (std::int64_t done = 0; done < count; x = 0) {
    const std::int64_t run = std::min(count - done, width - x);
    Loops::load(row + x, run, cells + done);
    done += run;
  }
}

/// The processor's own prefetcher does not follow short pieces of rows. Rows below the image are skipped.
template <typename Pixel>
void prefetch_row(const Tile& tile, const Pixel* image, std::int64_t y) {
  if (y >= tile.image_height) return;
  const Pixel* pixels = image + y * tile.image_width + tile.left;
  constexpr std::int64_t kLinePixels = kLineBytes / sizeof(Pixel);
  for (std::int64_t x = 0; x < tile.width; x += kLinePixels) __builtin_prefetch(pixels + x, 0, 2);
}

/// Runs rounds with `Usual` until the tile's cells grow large enough to overflow, and then checks each sum.
template <typename Rule, typename Usual>
class Rounds {
  using Cell = typename Rule::Cell;
  static constexpr bool kCanOverflow = std::is_floating_point_v<Cell>;

 public:
  void note_loaded(const Cell* cells, std::int64_t count) {
    if constexpr (kCanOverflow) is_checked_ = is_checked_ || CheckedRule<Rule>::is_needed_for(cells, count);
  }

  void smooth(Cell* cells, std::int64_t count, std::int64_t pitch) const {
    if constexpr (kCanOverflow) {
      if (is_checked_) return Loops<CheckedRule<Rule>>::smooth(cells, count, pitch);
    }
    Usual::smooth(cells, count, pitch);
  }

 private:
  bool is_checked_ = false;
};

/// Moves down the tile as a wavefront: a few rows are loaded, each round advances as far as the one before
/// allows, and finished rows are stored. So the rows in use stay in cache however tall the tile is.
/// A round shifts its results up by a row and yields two rows fewer than it was given.
template <typename Rule, typename Loops>
void smooth_tile(const Tile& tile, std::byte* workspace) {
  using Pixel = typename Loops::Pixel;
  using Cell = typename Loops::Cell;
  static_assert(sizeof(Cell) == cell_bytes(Loops::kArithmetic));
  const auto* in = reinterpret_cast<const Pixel*>(tile.in);
  auto* out = reinterpret_cast<Pixel*>(tile.out);
  auto* cells = reinterpret_cast<Cell*>(workspace);

  const std::int64_t halo = tile.rounds;
  const std::int64_t row_bytes = pitch_bytes(Loops::kArithmetic, tile.width, halo);
  const std::int64_t pitch = row_bytes / cell_bytes(Loops::kArithmetic);
  const std::int64_t rows = tile.height + 2 * halo;
  const std::int64_t step = std::max<std::int64_t>(kStepBytes / row_bytes, 1);
  const std::int64_t source_x = wrap(tile.left - halo, tile.image_width);
  std::int64_t source_y = wrap(tile.top - halo, tile.image_height);
  Rounds<Rule, Loops> rounds;

  for (std::int64_t first = 0; first < rows; first += step) {
    const std::int64_t last = std::min(first + step, rows);
    for (std::int64_t y = first; y < last; ++y) {
      load_wrapping<Loops>(in + source_y * tile.image_width, tile.image_width, source_x, pitch,
                           cells + y * pitch);
      if (++source_y == tile.image_height) source_y = 0;
    }
    rounds.note_loaded(cells + first * pitch, (last - first) * pitch);
    for (std::int64_t round = 1; round <= tile.rounds && last > 2 * round; ++round) {
      // Each round fetches its share of the rows that are loaded and stored next, so that waiting overlaps
      // work.
      for (std::int64_t y = round - 1; y < step && first + y < rows; y += tile.rounds) {
        prefetch_row(tile, in, source_y + y);
        if (first + y >= 2 * halo) prefetch_row(tile, out, tile.top + first + y - 2 * halo);
      }
      const std::int64_t begin = std::max<std::int64_t>(first - 2 * round, 0);
      rounds.smooth(cells + begin * pitch, (last - 2 * round - begin) * pitch, pitch);
    }
    for (std::int64_t y = std::max<std::int64_t>(first - 2 * halo, 0); y < last - 2 * halo; ++y) {
      Loops::store(cells + y * pitch + halo, tile.width, out + (tile.top + y) * tile.image_width + tile.left);
    }
  }
}

#if defined(__x86_64__)
// `flatten` inlines all the loops, so they are compiled again for each instruction set.
template <typename Rule, typename Loops>
[[gnu::target("avx2,fma,f16c"), gnu::flatten]] void smooth_tile_avx2(const Tile& tile, std::byte* workspace) {
  smooth_tile<Rule, Loops>(tile, workspace);
}

template <typename Rule, typename Loops>
[[gnu::target("avx512f,avx512bw,avx512vl,fma,f16c"), gnu::flatten]] void smooth_tile_avx512(
    const Tile& tile, std::byte* workspace) {
  smooth_tile<Rule, Loops>(tile, workspace);
}
#endif

template <typename Rule>
TileKernel kernel_of([[maybe_unused]] InstructionSet instructions) {
#if defined(__x86_64__)
  using WideLoops = std::conditional_t<std::is_same_v<Rule, HalfRule>, HalfLoopsF16c, Loops<Rule>>;
  if (instructions == InstructionSet::kAvx512) return smooth_tile_avx512<Rule, WideLoops>;
  if (instructions == InstructionSet::kAvx2) return smooth_tile_avx2<Rule, WideLoops>;
#endif
  return smooth_tile<Rule, Loops<Rule>>;
}

}  // namespace

TileKernel tile_kernel(Arithmetic arithmetic, InstructionSet instructions) {
  constexpr std::array kByArithmetic{kernel_of<ByteRule<false>>, kernel_of<ByteRule<true>>,
                                     kernel_of<HalfRule>, kernel_of<RealRule<float>>,
                                     kernel_of<RealRule<double>>};
  return kByArithmetic.at(static_cast<std::size_t>(arithmetic))(instructions);
}

}  // namespace gtune::smooth
