#include "kernels/smooth/family.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "kernels/smooth/tile_fit.hpp"

namespace gtune::smooth {

const ParameterTable<Tuning>& parameters() {
  static const ParameterTable<Tuning> kTable{
      "smooth",
      {{&Tuning::block_x, {"block_x", "threads across a block", {}, 1, 1024}},
       {&Tuning::block_y, {"block_y", "threads down a block", {}, 1, 1024}},
       {&Tuning::columns, {"columns", "columns for each thread", {}, 1, 32, kCompiledIn}},
       {&Tuning::rows, {"rows", "rows for each thread", {}, 1, 64}},
       {&Tuning::vector, {"vector", "pixels in one memory access", {}, 1, 16, kCompiledIn}},
       {&Tuning::depth, {"depth", "rounds fused in one pass", {}, 1, kMaxDepth}},
       {&Tuning::regroup, {"regroup", "1 writes rows through shared memory", {0, 1}, 0, 1, kCompiledIn}},
       {&Tuning::ahead, {"ahead", "rows loaded ahead of their use", {}, 1, 8, kCompiledIn}},
       {&Tuning::strips_per_sm,
        {"strips_per_sm",
         "sets the strips' height: how many each multiprocessor gets",
         {8, 12, 16, 24},
         1,
         4096}},
       {&Tuning::prefetch, {"prefetch", "rows by which L2 is filled ahead of the loads", {0, 1, 2}, 0, 64}}},
      [](Tuning& tuning) {
        // A block that holds the whole image has no halo, so it fuses as many rounds as it can.
        if (tuning.variant == Variant::kWholeShared) tuning.depth = kMaxSide;
        if (tuning.variant == Variant::kWholeRegisters) tuning.depth = kMaxDepth;
      }};
  return kTable;
}

const ParameterTable<CpuConfig>& cpu_parameters() {
  static const ParameterTable<CpuConfig> kTable{
      "smooth",
      {{&CpuConfig::depth, {"depth", "rounds fused in one pass", {}, 1, 64}},
       {&CpuConfig::band_rows, {"band_rows", "most rows in one piece of work", {64, 256}, 1, 1 << 20}}}};
  return kTable;
}

namespace {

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

struct TileShape {
  int columns = 0;
  int vector = 0;
  int depth = 0;
  int rows = 0;
  int warps = 0;

  auto operator<=>(const TileShape&) const = default;  // NOLINT(modernize-use-nullptr): it misreads <=>
};

/// Beyond this the compiler needs more than 128 registers, and only one block of 8 warps fits.
constexpr int kMaxPatchBytes = 416;
constexpr int kMaxRows = 22;
/// Shapes within this factor of the best estimate are kept, because the estimate ignores how loads overlap
/// with arithmetic.
constexpr double kWithinReach = 1.25;

using Ranked = std::pair<double, TileShape>;

/// Finds the best shape in each class of block size. Large blocks waste less on halos, and small blocks
/// overlap better.
std::vector<Ranked> best_by_size(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu,
                                 Tuning t) {
  std::map<std::pair<int, bool>, Ranked> best;
  for (t.rows = 4; t.rows <= kMaxRows && t.rows * row_register_bytes(problem, t) <= kMaxPatchBytes;
       ++t.rows) {
    for (t.block_y = 2; t.block_y <= max_patch_warps(problem, t); ++t.block_y) {
      if (t.block_y * t.rows <= 2 * t.depth ||
          launches::edge_bytes(problem, t, t.block_y) > gpu.shared_bytes_per_block)
        continue;
      const Ranked shape{work_of_blocks(most_blocks(problem, images, gpu, t), t),
                         {t.columns, t.vector, t.depth, t.rows, t.block_y}};
      const std::pair size{t.block_y <= 4 ? 0 : t.block_y <= 8 ? 1 : 2, max_patch_warps(problem, t) > 8};
      Ranked& held = best.try_emplace(size, shape).first->second;
      held = std::min(held, shape);
    }
  }
  std::vector<Ranked> shapes;
  for (const auto& [size, shape] : best) shapes.push_back(shape);
  return shapes;
}

/// The register tiles that are worth compiling for this image, batch and GPU. A frame gives each
/// multiprocessor only one or two tiles, so a tile that is one row too short can cost a whole second wave. No
/// fixed list of shapes would suit all sizes.
std::set<TileShape> promising_tiles(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu,
                                    const Integers& columns, const Integers& vectors,
                                    const Integers& depths) {
  std::set<TileShape> shapes;
  for (const std::int64_t depth : depths) {
    std::vector<Ranked> ranked;
    for (const std::int64_t column_count : columns) {
      int narrowest_halo = kMaxSide;
      // A narrower vector is worth its extra accesses only if it narrows the halo.
      for (auto vector = vectors.rbegin(); vector != vectors.rend(); ++vector) {
        const Tuning t{.columns = static_cast<int>(column_count),
                       .vector = static_cast<int>(*vector),
                       .depth = static_cast<int>(depth)};
        if (t.vector > t.columns || halo_columns(t.depth, t.vector) >= narrowest_halo) continue;
        narrowest_halo = halo_columns(t.depth, t.vector);
        std::ranges::copy(best_by_size(problem, images, gpu, t), std::back_inserter(ranked));
      }
    }
    const double reach = std::ranges::min(ranked).first * kWithinReach;
    for (const auto& [cost, shape] : ranked) {
      if (cost <= reach) shapes.insert(shape);
    }
  }
  return shapes;
}

/// The register variants have blocks that are one warp wide.
Parameter warps(Integers values) {
  return parameters().get(&Tuning::block_y, std::move(values), {.summary = "warps in a block", .max = 32});
}

class GpuSpace {
 public:
  GpuSpace(const Workload& workload, const DeviceInfo& device)
      : problem_{problem_of(workload)},
        images_{workload.batch},
        gpu_{gpu_of(device)},
        bytes_{static_cast<int>(pixel_bytes(problem_.arithmetic))},
        outgrows_l2_{static_cast<std::int64_t>(image_bytes(problem_)) * images_ > device.l2_bytes / 4} {}

  [[nodiscard]] VariantSpace plain() const {
    return {
        "plain",
        "one round a launch, straight from global memory",
        {parameters().get(&Tuning::block_x, {16, 32, 128}), parameters().get(&Tuning::block_y, {2, 8, 16}),
         parameters().get(&Tuning::rows, {1, 4}, {.compiled_in = true})},
        {block_fits(), block_is_worth_trying()}};
  }

  [[nodiscard]] VariantSpace shared_tile() const {
    return {"shared_tile",
            "one round a launch, from a tile in shared memory",
            {parameters().get(&Tuning::block_x, {32, 128}), parameters().get(&Tuning::block_y, {2, 8}),
             parameters().get(&Tuning::rows, {1, 8})},
            {has_rounds(), block_fits(), block_is_worth_trying(), shared_memory_fits()}};
  }

  [[nodiscard]] VariantSpace shared_fused() const {
    return {"shared_fused",
            "rounds fused on a tile in shared memory",
            {parameters().get(&Tuning::block_x, {128}), parameters().get(&Tuning::block_y, {4, 8}),
             parameters().get(&Tuning::rows, {8, 16}),
             parameters().get(&Tuning::depth, even_depths(problem_.rounds, {5, 12}))},
            {has_rounds(), block_fits(),
             parameters().require(
                 "the tile is larger than its halo",
                 [](const Tuning& t) { return std::min(t.block_x, t.block_y * t.rows) > 2 * t.depth; }),
             shared_memory_fits()}};
  }

  [[nodiscard]] VariantSpace register_tile() const {
    const Parameter depths = parameters().get(&Tuning::depth, even_depths(problem_.rounds, {kMaxDepth, 12}));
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
        {parameters().get(&Tuning::columns, widths()),
         parameters().get(&Tuning::rows, {row_counts.begin(), row_counts.end()}, {.compiled_in = true}),
         vector(), parameters().get(&Tuning::regroup), depths,
         warps({warp_counts.begin(), warp_counts.end()})},
        {has_rounds(), columns_fill_words(), vector_fits(), columns_exceed_halo(),
         parameters().require(
             "the tile is higher than its halo",
             [](const Tuning& t) { return t.rows >= 2 && t.block_y * t.rows > 2 * t.depth; }),
         parameters().require("the patches fit in registers",
                              [*this](const Tuning& t) { return t.block_y <= max_patch_warps(problem_, t); }),
         shared_memory_fits(),
         parameters().prefer(
             "the shape is among those that fill the GPU best",
             {&Tuning::columns, &Tuning::rows, &Tuning::vector, &Tuning::depth, &Tuning::block_y},
             [shapes](const Tuning& t) {
               return shapes.contains({t.columns, t.vector, t.depth, t.rows, t.block_y});
             }),
         parameters().prefer("it regroups only where a thread needs several accesses", {&Tuning::regroup},
                             [](const Tuning& t) {
                               return t.regroup == 0 ? t.columns <= 2 * t.vector : t.columns > t.vector;
                             })}};
  }

  [[nodiscard]] VariantSpace register_strip() const {
    return {
        "register_strip",
        "rounds fused in registers while a warp walks down a strip",
        {parameters().get(&Tuning::columns, widths()),
         parameters().get(&Tuning::depth, even_depths(problem_.rounds, {kMaxDepth, 11, 8}),
                          {.compiled_in = true}),
         vector(), parameters().get(&Tuning::regroup),
         // With ten rounds of doubles, a fourth row spills.
         parameters().get(&Tuning::ahead, {2, bytes_ == 8 ? 3 : 4}), warps({4}),
         parameters().get(&Tuning::strips_per_sm), parameters().get(&Tuning::prefetch)},
        {has_rounds(), columns_fill_words(), vector_fits(), columns_exceed_halo(),
         parameters().require("the block has at most 8 warps",
                              [](const Tuning& t) { return t.block_y * kWarpSize <= kMaxStripThreads; }),
         parameters().prefer("it regroups only where a thread needs many accesses", {&Tuning::regroup},
                             [](const Tuning& t) { return (t.regroup != 0) == (t.columns > 2 * t.vector); }),
         parameters().prefer("it prefetches only deep passes over data that L2 cannot keep",
                             {&Tuning::prefetch},
                             [*this](const Tuning& t) { return t.prefetch == 0 || streams_from_memory(t); }),
         parameters().prefer("no wider vector would do", {&Tuning::vector},
                             [widest = vector().values.back()](const Tuning& t) {
                               return t.vector == std::min<std::int64_t>(widest, t.columns);
                             }),
         parameters().prefer("the rounds fit in registers",
                             {&Tuning::depth, &Tuning::columns, &Tuning::ahead}, [*this](const Tuning& t) {
                               return 2 * t.depth * row_register_bytes(problem_, t) +
                                          t.ahead * t.columns * bytes_ <=
                                      4 * 208;
                             })}};
  }

  [[nodiscard]] VariantSpace whole_shared() const {
    return {"whole_shared",
            "a whole small image in each block's shared memory",
            {parameters().get(&Tuning::block_x, {32, 64}), parameters().get(&Tuning::block_y, {2, 4, 8})},
            {has_rounds(), image_fits(), block_fits(), shared_memory_fits()}};
  }

  [[nodiscard]] VariantSpace whole_registers() const {
    return {
        "whole_registers",
        "a whole small image in each block's registers",
        {parameters().get(&Tuning::columns, widths()),
         parameters().get(&Tuning::rows, {2, 4, 8, 16}, {.compiled_in = true}), vector()},
        {has_rounds(), columns_fill_words(), vector_fits(),
         parameters().require("a patch has two rows or more", [](const Tuning& t) { return t.rows >= 2; }),
         image_fits(), shared_memory_fits()}};
  }

 private:
  /// Tries the two widest vectors that keep every row aligned.
  [[nodiscard]] Parameter vector() const {
    Integers widths;
    for (int width = 16 / bytes_; width > 1 && width * bytes_ >= 4 && widths.size() < 2; width /= 2) {
      if (problem_.width % width == 0) widths.push_back(width);
    }
    if (widths.empty()) widths.push_back(1);
    return parameters().get(&Tuning::vector, sorted_unique(widths));
  }

  [[nodiscard]] bool streams_from_memory(const Tuning& t) const {
    return outgrows_l2_ && t.depth >= std::min(problem_.rounds, 7);
  }

  /// The numbers of columns that fill 4 and 8 registers.
  [[nodiscard]] Integers widths() const { return bytes_ < 4 ? Integers{8, 16} : Integers{4, 8}; }

  [[nodiscard]] Constraint has_rounds() const {
    return parameters().require("there is a round to do",
                                [*this](const Tuning&) { return problem_.rounds > 0; });
  }
  static Constraint block_fits() {
    return parameters().require("the block has at most 1024 threads",
                                [](const Tuning& t) { return t.block_x * t.block_y <= kMaxBlockThreads; });
  }
  static Constraint block_is_worth_trying() {
    return parameters().prefer(
        "the block has 128 to 512 threads", {&Tuning::block_x, &Tuning::block_y},
        [](const Tuning& t) { return t.block_x * t.block_y >= 128 && t.block_x * t.block_y <= 512; });
  }
  [[nodiscard]] Constraint shared_memory_fits() const {
    return parameters().require("shared memory fits the GPU", [*this](const Tuning& t) {
      return launch_of(problem_, t, t.depth, images_, gpu_).geometry.shared_bytes <=
             gpu_.shared_bytes_per_block;
    });
  }
  [[nodiscard]] Constraint image_fits() const {
    return parameters().require("the image fits one block",
                                [*this](const Tuning& t) { return fits(problem_, t); });
  }
  [[nodiscard]] Constraint columns_fill_words() const {
    return parameters().require("columns are a power of two, and 8 bytes or more", [*this](const Tuning& t) {
      return std::has_single_bit(static_cast<unsigned>(t.columns)) && t.columns * bytes_ >= 8;
    });
  }
  [[nodiscard]] Constraint vector_fits() const {
    return parameters().require(
        "a vector is one pixel, or 4 to 16 bytes that divide the columns and the width",
        [*this](const Tuning& t) {
          const bool whole_words = t.vector * bytes_ >= 4 && t.vector * bytes_ <= 16;
          return t.vector == 1 ||
                 (whole_words && t.columns % t.vector == 0 && problem_.width % t.vector == 0);
        });
  }
  static Constraint columns_exceed_halo() {
    return parameters().require("the tile is wider than its halo", [](const Tuning& t) {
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
  return cpu_space_with(
      "threaded and vectorised, with rounds fused on bands that stay in cache", workload, cpu,
      {cpu_parameters().get(&CpuConfig::depth, even_depths(problem_of(workload).rounds, {5, 12})),
       cpu_parameters().get(&CpuConfig::band_rows)});
}

}  // namespace gtune::smooth
