#include "kernels/conv/family.hpp"

#include <bit>

#include "kernels/conv/enqueue.hpp"

namespace gtune::conv {

constexpr int kMaxBlockThreads = 1024;

const ParameterTable<Tuning>& parameters() {
  static const ParameterTable<Tuning> kTable{
      "conv",
      {{&Tuning::staging,
        {"staging",
         "between the passes: 0 registers, 1 shared memory, 2 global memory",
         {0, 1, 2},
         0,
         2,
         kCompiledIn},
        "conv::Staging"},
       {&Tuning::columns, {"columns", "columns for each thread", {}, 2, 64, kCompiledIn}},
       {&Tuning::rows, {"rows", "rows for each thread", {1, 3, 4, 6}, 1, 16, kCompiledIn}},
       {&Tuning::warps_x, {"warps_x", "warps across a block", {1, 2, 4, 8}, 1, 16}},
       {&Tuning::warps_y, {"warps_y", "warps down a block", {1, 2, 4, 8}, 1, 16}},
       {&Tuning::fixed, {"fixed", "1 compiles the filter's width in", {0, 1}, 0, 1, kCompiledIn}},
       {&Tuning::constant,
        {"constant", "1 keeps the taps in constant memory, 0 in global", {0, 1}, 0, 1, kCompiledIn}},
       {&Tuning::block_x, {"block_x", "threads across a block", {16, 32}, 1, kMaxBlockThreads}},
       {&Tuning::block_y, {"block_y", "threads down a block", {8, 16}, 1, kMaxBlockThreads}},
       {&Tuning::tile, {"tile", "the side of a tile", {}, 2, 8192}},
       {&Tuning::group_mib, {"group_mib", "MiB of tiles that are transformed together", {}, 0, 4096}},
       {&Tuning::prefetch,
        {"prefetch", "rows by which L2 is filled ahead of the loads", {0, 128, 256}, 0, 4096}}}};
  return kTable;
}

const ParameterTable<CpuConfig>& cpu_parameters() {
  static const ParameterTable<CpuConfig> kTable{
      "conv",
      {{&CpuConfig::band_rows,
        {"band_rows", "fewest rows that are worth a thread", {CpuConfig{}.band_rows}, 1, 1 << 20}},
       {&CpuConfig::factored, {"factored", "1 takes two passes if the filter has factors", {}, 0, 1}}}};
  return kTable;
}

namespace {

/// Each constraint holds a copy of this object, so the copies share one problem.
class GpuSpace {
 public:
  GpuSpace(const Workload& workload, const DeviceInfo& device)
      : problem_{std::make_shared<const Problem>(problem_of(workload))},
        gpu_{gpu_of(device)},
        vector_{sums_in_vector(problem_->type)},
        pixel_bytes_{static_cast<int>(element_bytes(problem_->type))},
        taps_{static_cast<int>(problem_->filter.taps.size())},
        side_{std::max(problem_->filter.width, problem_->filter.height)},
        is_separable_{is_separable(*problem_)},
        l2_mib_{device.l2_bytes >> 20},
        outgrows_l2_{static_cast<std::int64_t>(image_bytes(*problem_)) * workload.batch >
                     device.l2_bytes / 4} {}

  [[nodiscard]] VariantSpace plain(Variant variant, std::string summary) const {
    return {std::string{name(variant)},
            std::move(summary),
            {parameters().get(&Tuning::block_x), parameters().get(&Tuning::block_y)},
            {parameters().require("the block has at most 1024 threads",
                                  [](const Tuning& t) { return t.block_x * t.block_y <= kMaxBlockThreads; }),
             parameters().prefer("the block has 256 threads", {&Tuning::block_x, &Tuning::block_y},
                                 [](const Tuning& t) { return t.block_x * t.block_y == 256; }),
             shared_memory_fits()}};
  }

  [[nodiscard]] VariantSpace register_tile() const {
    VariantSpace space{
        "register_tile", "many sums in each thread's registers, so that a load feeds many of them",
        tile_parameters(parameters().get(
            &Tuning::staging, {0, 1},
            {.summary = "0 unrolls the filter and reads global memory; 1 reads a shared tile", .max = 1})),
        tile_constraints()};
    space.parameters.push_back(parameters().get(&Tuning::fixed));
    space.parameters.push_back(parameters().get(&Tuning::constant));
    space.constraints.insert(
        space.constraints.begin(),
        {parameters().require("an unrolled filter is fixed and in constant memory",
                              [](const Tuning& t) {
                                return t.staging != Staging::kNone || (t.fixed != 0 && t.constant != 0);
                              }),
         parameters().prefer("the width is compiled in where it can be", {&Tuning::fixed},
                             [*this](const Tuning& t) {
                               return (t.fixed != 0) == (problem_->filter.width <= kMaxFixedWidth);
                             }),
         parameters().prefer("taps are in global memory only if they are many", {&Tuning::constant},
                             [*this](const Tuning& t) {
                               return t.constant != 0 || taps_ * sum_bytes(problem_->type) > 2048;
                             })});
    return space;
  }

  [[nodiscard]] VariantSpace separable() const {
    VariantSpace space{"separable", "along the rows and then down the columns, for a filter that has factors",
                       tile_parameters(parameters().get(&Tuning::staging)), tile_constraints()};
    space.constraints.insert(space.constraints.begin(),
                             parameters().require("the filter is a column times a row",
                                                  [*this](const Tuning&) { return is_separable_; }));
    return space;
  }

  /// A small filter gets one configuration, which shows how much slower an FFT is.
  [[nodiscard]] VariantSpace fft() const {
    const bool may_win = taps_ > 400;
    const std::int64_t least = std::max(std::bit_ceil(static_cast<unsigned>(side_ + side_ / 2 + 1)), 128U);
    Integers tiles{least};
    while (may_win && tiles.back() < (side_ > 64 ? 1024 : 512)) tiles.push_back(2 * tiles.back());
    const std::int64_t most_of_l2 = std::clamp<std::int64_t>(l2_mib_ * 5 / 8, 8, 128);
    return {"fft",
            "cuFFT on overlapping tiles, with its plans and the filter's spectrum kept",
            {parameters().get(&Tuning::tile, tiles),
             parameters().get(&Tuning::group_mib, may_win ? Integers{most_of_l2 * 3 / 4, most_of_l2, 256}
                                                          : Integers{most_of_l2})},
            {parameters().require("the tile is larger than the filter",
                                  [*this](const Tuning& t) { return takes_size(*problem_, t); })}};
  }

 private:
  [[nodiscard]] std::vector<Parameter> tile_parameters(Parameter staging) const {
    return {std::move(staging),
            parameters().get(&Tuning::columns, {vector_, 2 * vector_, 4 * vector_, 8 * vector_}),
            parameters().get(&Tuning::rows),
            parameters().get(&Tuning::warps_x),
            parameters().get(&Tuning::warps_y),
            parameters().get(&Tuning::prefetch)};
  }

  [[nodiscard]] std::vector<Constraint> tile_constraints() const {
    return {
        parameters().require("columns are a power of two, and 16 bytes of sums or more",
                             [*this](const Tuning& t) {
                               return std::has_single_bit(static_cast<unsigned>(t.columns)) &&
                                      t.columns >= vector_;
                             }),
        parameters().require("from a shared tile a thread takes one row, or for both passes one vector",
                             [*this](const Tuning& t) {
                               if (t.staging == Staging::kNone) return true;
                               return does_both_passes_on_a_tile(t) ? t.columns == vector_ : t.rows == 1;
                             }),
        parameters().require("the block has at most 8 warps, or 16 with a shared tile",
                             [](const Tuning& t) {
                               return t.warps_x * t.warps_y * kWarpSize <=
                                      (t.staging == Staging::kNone ? kMaxPatchThreads : kMaxStagedThreads);
                             }),
        parameters().require("the filter is small enough for what is compiled in",
                             [*this](const Tuning& t) { return takes_size(*problem_, t); }),
        parameters().prefer("the staging suits the filter's size", {&Tuning::staging},
                            [*this](const Tuning& t) { return staging_is_promising(t); }),
        parameters().prefer("the thread's share suits the staging", {&Tuning::columns, &Tuning::rows},
                            [*this](const Tuning& t) { return share_is_promising(t); }),
        parameters().prefer("the block's shape suits the staging", {&Tuning::warps_x, &Tuning::warps_y},
                            [](const Tuning& t) { return block_is_promising(t); }),
        parameters().require("only a kernel that reads global memory prefetches",
                             [](const Tuning& t) { return t.prefetch == 0 || t.staging == Staging::kNone; }),
        parameters().prefer("it prefetches only data that L2 cannot keep", {&Tuning::prefetch},
                            [*this](const Tuning& t) { return t.prefetch == 0 || outgrows_l2_; }),
        shared_memory_fits()};
  }

  static bool does_both_passes_on_a_tile(const Tuning& t) {
    return t.variant == Variant::kSeparable && t.staging == Staging::kShared;
  }

  [[nodiscard]] bool staging_is_promising(const Tuning& t) const {
    if (t.variant == Variant::kRegisterTile) return t.staging == Staging::kNone ? taps_ <= 121 : taps_ > 25;
    return t.staging == Staging::kNone ? side_ <= 17 : side_ > 7;
  }

  [[nodiscard]] bool share_is_promising(const Tuning& t) const {
    if (does_both_passes_on_a_tile(t)) return t.rows == 4;
    if (t.staging != Staging::kNone) return t.columns >= 4 * vector_;
    const bool has_registers_to_spare = pixel_bytes_ < 4 && (taps_ <= 25 || t.variant == Variant::kSeparable);
    return t.rows > 1 && t.columns <= (has_registers_to_spare ? 2 : 1) * vector_;
  }

  static bool block_is_promising(const Tuning& t) {
    const int warps = t.warps_x * t.warps_y;
    if (t.staging == Staging::kNone)
      return t.warps_x == 4 ? t.warps_y == 1 : t.warps_x <= 2 && t.warps_y == 4;
    if (does_both_passes_on_a_tile(t)) return warps >= 4 && warps <= 8 && t.warps_x <= 2;
    return warps >= 4 && warps <= 8 && t.warps_y <= 2 && t.warps_x * t.columns <= 128;
  }

  /// A filter that exceeds constant memory passes here. The job refuses it, so that the reason is stored.
  [[nodiscard]] Constraint shared_memory_fits() const {
    return parameters().require("shared memory fits the GPU", [*this](const Tuning& t) {
      return !refusal_of(*problem_, t).empty() ||
             std::ranges::all_of(launches_of(*problem_, t, true), [&](const Launch& launch) {
               return launch.geometry.shared_bytes <= gpu_.shared_bytes_per_block;
             });
    });
  }

  std::shared_ptr<const Problem> problem_;
  runtime::Gpu gpu_;
  int vector_;
  int pixel_bytes_;
  int taps_;
  int side_;
  bool is_separable_;
  std::int64_t l2_mib_;
  bool outgrows_l2_;
};

}  // namespace

Space gpu_space(const Workload& workload, const DeviceInfo& gpu) {
  const GpuSpace space{workload, gpu};
  return {space.plain(Variant::kConstant, "a pixel for each thread, with the filter in constant memory"),
          space.plain(Variant::kGlobal, "a pixel for each thread, with the filter in global memory"),
          space.plain(Variant::kShared, "a pixel for each thread, with the filter in shared memory"),
          space.plain(Variant::kSharedTile, "a pixel for each thread, from a tile in shared memory"),
          space.register_tile(),
          space.separable(),
          space.fft()};
}

Space cpu_space(const Workload& workload, const DeviceInfo& cpu) {
  return cpu_space_with(
      "threaded and vectorised", workload, cpu,
      {cpu_parameters().get(&CpuConfig::band_rows),
       cpu_parameters().get(&CpuConfig::factored, {is_separable(problem_of(workload)) ? 1 : 0})});
}

}  // namespace gtune::conv
