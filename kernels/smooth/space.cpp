#include "kernels/smooth/space.hpp"

#include <algorithm>
#include <bit>

#include "kernels/family.hpp"
#include "kernels/smooth/from_records.hpp"
#include "kernels/smooth/tile_shapes.hpp"

namespace gtune::smooth {
namespace {

// NOLINTBEGIN(readability-identifier-naming): they are called as functions
constexpr Prefer<tuning_of> prefer;
constexpr Require<tuning_of> require;
// NOLINTEND(readability-identifier-naming)

constexpr int kMaxBlockThreads = 1024;

Integers sorted_unique(Integers values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// For each cap, the smallest depth that needs no more passes than the cap does.
Integers even_depths(int rounds, std::initializer_list<int> caps) {
  Integers depths;
  for (const int cap : caps) depths.push_back(rounds == 0 ? 1 : divide_up(rounds, divide_up(rounds, cap)));
  return sorted_unique(depths);
}

Parameter block_x(Integers values) {
  return {"block_x", "threads across a block", std::move(values), 1, 1024};
}
Parameter block_y(Integers values) { return {"block_y", "threads down a block", std::move(values), 1, 1024}; }
Parameter warps(Integers values) { return {"block_y", "warps in a block", std::move(values), 1, 32}; }
Parameter rows(Integers values, bool compiled_in) {
  return {"rows", "rows for each thread", std::move(values), 1, 64, compiled_in};
}
Parameter columns(Integers values) {
  return {"columns", "columns for each thread", std::move(values), 1, 32, true};
}
Parameter depth(Integers values, bool compiled_in) {
  return {"depth", "rounds fused in one pass", std::move(values), 1, kMaxDepth, compiled_in};
}
Parameter regroup() { return {"regroup", "1 writes rows through shared memory", {0, 1}, 0, 1, true}; }

class GpuSpace {
 public:
  GpuSpace(const Workload& workload, const DeviceInfo& device)
      : problem_{problem_of(workload)},
        images_{workload.batch},
        gpu_{gpu_of(device)},
        bytes_{static_cast<int>(pixel_bytes(problem_.arithmetic))},
        outgrows_l2_{static_cast<std::int64_t>(image_bytes(problem_)) * images_ > device.l2_bytes / 4} {}

  [[nodiscard]] VariantSpace plain() const {
    return {"plain",
            "one round a launch, straight from global memory",
            {block_x({16, 32, 128}), block_y({2, 8, 16}), rows({1, 4}, true)},
            {block_fits(), block_is_worth_trying()}};
  }

  [[nodiscard]] VariantSpace shared_tile() const {
    return {"shared_tile",
            "one round a launch, from a tile in shared memory",
            {block_x({32, 128}), block_y({2, 8}), rows({1, 8}, false)},
            {has_rounds(), block_fits(), block_is_worth_trying(), shared_memory_fits()}};
  }

  [[nodiscard]] VariantSpace shared_fused() const {
    return {"shared_fused",
            "rounds fused on a tile in shared memory",
            {block_x({128}), block_y({4, 8}), rows({8, 16}, false),
             depth(even_depths(problem_.rounds, {5, 12}), false)},
            {has_rounds(), block_fits(),
             require("the tile is larger than its halo",
                     [](const Tuning& t) { return std::min(t.block_x, t.block_y * t.rows) > 2 * t.depth; }),
             shared_memory_fits()}};
  }

  [[nodiscard]] VariantSpace register_tile() const {
    const Parameter depths = depth(even_depths(problem_.rounds, {kMaxDepth, 12}), false);
    const std::set<TileShape> shapes =
        promising_tiles(problem_, images_, gpu_, widths(), vector().values, depths.values);
    std::set<std::int64_t> row_counts;
    std::set<std::int64_t> warp_counts;
    for (const TileShape& shape : shapes) {
      row_counts.insert(shape.rows);
      warp_counts.insert(shape.warps);
    }
    return {
        "register_tile",
        "rounds fused on a tile in registers",
        {columns(widths()), rows({row_counts.begin(), row_counts.end()}, true), vector(), regroup(), depths,
         warps({warp_counts.begin(), warp_counts.end()})},
        {has_rounds(), columns_fill_words(), vector_fits(), columns_exceed_halo(),
         require("the tile is higher than its halo",
                 [](const Tuning& t) { return t.rows >= 2 && t.block_y * t.rows > 2 * t.depth; }),
         require("the patches fit in registers",
                 [*this](const Tuning& t) { return t.block_y <= max_patch_warps(problem_, t); }),
         shared_memory_fits(),
         prefer("the shape is among those that fill the GPU best",
                {"columns", "rows", "vector", "depth", "block_y"},
                [shapes](const Tuning& t) {
                  return shapes.contains({t.columns, t.vector, t.depth, t.rows, t.block_y});
                }),
         prefer("it regroups only where a thread needs several accesses", {"regroup"}, [](const Tuning& t) {
           return t.regroup == 0 ? t.columns <= 2 * t.vector : t.columns > t.vector;
         })}};
  }

  [[nodiscard]] VariantSpace register_strip() const {
    return {"register_strip",
            "rounds fused in registers while a warp walks down a strip",
            {columns(widths()),
             depth(even_depths(problem_.rounds, {kMaxDepth, 11, 8}), true),
             vector(),
             regroup(),
             // With ten rounds of doubles, a fourth row spills.
             {"ahead", "rows loaded ahead of their use", {2, bytes_ == 8 ? 3 : 4}, 1, 8, true},
             warps({4}),
             {"strips_per_sm",
              "sets the strips' height: how many each multiprocessor gets",
              {8, 12, 16, 24},
              1,
              4096},
             {"prefetch", "rows by which L2 is filled ahead of the loads", {0, 1, 2}, 0, 64}},
            {has_rounds(), columns_fill_words(), vector_fits(), columns_exceed_halo(),
             require("the block has at most 8 warps",
                     [](const Tuning& t) { return t.block_y * kWarpSize <= kMaxStripThreads; }),
             prefer("it regroups only where a thread needs many accesses", {"regroup"},
                    [](const Tuning& t) { return (t.regroup != 0) == (t.columns > 2 * t.vector); }),
             prefer("it prefetches only deep passes over data that L2 cannot keep", {"prefetch"},
                    [*this](const Tuning& t) { return t.prefetch == 0 || streams_from_memory(t); }),
             prefer("no wider vector would do", {"vector"},
                    [widest = vector().values.back()](const Tuning& t) {
                      return t.vector == std::min<std::int64_t>(widest, t.columns);
                    }),
             prefer("the rounds fit in registers", {"depth", "columns", "ahead"}, [*this](const Tuning& t) {
               return 2 * t.depth * row_register_bytes(problem_, t) + t.ahead * t.columns * bytes_ <= 4 * 208;
             })}};
  }

  [[nodiscard]] VariantSpace whole_shared() const {
    return {"whole_shared",
            "a whole small image in each block's shared memory",
            {block_x({32, 64}), block_y({2, 4, 8})},
            {has_rounds(), image_fits(), block_fits(), shared_memory_fits()}};
  }

  [[nodiscard]] VariantSpace whole_registers() const {
    return {"whole_registers",
            "a whole small image in each block's registers",
            {columns(widths()), rows({2, 4, 8, 16}, true), vector()},
            {has_rounds(), columns_fill_words(), vector_fits(),
             require("a patch has two rows or more", [](const Tuning& t) { return t.rows >= 2; }),
             image_fits(), shared_memory_fits()}};
  }

 private:
  /// The two widest that keep every row aligned.
  [[nodiscard]] Parameter vector() const {
    Integers widths;
    for (int width = 16 / bytes_; width > 1 && width * bytes_ >= 4 && widths.size() < 2; width /= 2) {
      if (problem_.width % width == 0) widths.push_back(width);
    }
    if (widths.empty()) widths.push_back(1);
    return {"vector", "pixels in one memory access", sorted_unique(widths), 1, 16, true};
  }

  [[nodiscard]] bool streams_from_memory(const Tuning& t) const {
    return outgrows_l2_ && t.depth >= std::min(problem_.rounds, 7);
  }

  /// Columns that make 4 and 8 words.
  [[nodiscard]] Integers widths() const { return bytes_ < 4 ? Integers{8, 16} : Integers{4, 8}; }

  [[nodiscard]] Constraint has_rounds() const {
    return require("there is a round to do", [*this](const Tuning&) { return problem_.rounds > 0; });
  }
  static Constraint block_fits() {
    return require("the block has at most 1024 threads",
                   [](const Tuning& t) { return t.block_x * t.block_y <= kMaxBlockThreads; });
  }
  static Constraint block_is_worth_trying() {
    return prefer("the block has 128 to 512 threads", {"block_x", "block_y"}, [](const Tuning& t) {
      return t.block_x * t.block_y >= 128 && t.block_x * t.block_y <= 512;
    });
  }
  [[nodiscard]] Constraint shared_memory_fits() const {
    return require("shared memory fits the GPU", [*this](const Tuning& t) {
      return launch_of(problem_, t, t.depth, images_, gpu_).geometry.shared_bytes <=
             gpu_.shared_bytes_per_block;
    });
  }
  [[nodiscard]] Constraint image_fits() const {
    return require("the image fits one block", [*this](const Tuning& t) { return fits(problem_, t); });
  }
  [[nodiscard]] Constraint columns_fill_words() const {
    return require("columns are a power of two, and 8 bytes or more", [*this](const Tuning& t) {
      return std::has_single_bit(static_cast<unsigned>(t.columns)) && t.columns * bytes_ >= 8;
    });
  }
  [[nodiscard]] Constraint vector_fits() const {
    return require("a vector is one pixel, or 4 to 16 bytes that divide the columns and the width",
                   [*this](const Tuning& t) {
                     const bool whole_words = t.vector * bytes_ >= 4 && t.vector * bytes_ <= 16;
                     return t.vector == 1 ||
                            (whole_words && t.columns % t.vector == 0 && problem_.width % t.vector == 0);
                   });
  }
  static Constraint columns_exceed_halo() {
    return require("the tile is wider than its halo", [](const Tuning& t) {
      return kWarpSize * t.columns > 2 * halo_columns(t.depth, t.vector);
    });
  }

  Problem problem_;
  std::int64_t images_;
  runtime::Gpu gpu_;
  int bytes_;
  bool outgrows_l2_;
};

}  // namespace

Space gpu_space(const Workload& workload, const DeviceInfo& gpu) {
  const GpuSpace space{workload, gpu};
  return {space.plain(),          space.shared_tile(),  space.shared_fused(),   space.register_tile(),
          space.register_strip(), space.whole_shared(), space.whole_registers()};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  return {{"cpu",
           "threaded and vectorised, with rounds fused on bands that stay in cache",
           {threads_parameter(workload, cpu.processors),
            {"depth", "rounds fused in one pass", even_depths(problem_of(workload).rounds, {5, 12}), 1, 64},
            {"band_rows", "most rows in one piece of work", {64, 256}, 1, 1 << 20}},
           {}}};
}

}  // namespace gtune::smooth
