#include "tuner/sweep/other_sizes.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "common/errors.hpp"
#include "kernels/common/portable.hpp"

namespace gtune {
namespace {

/// Some kernels need room for a stencil's halo, whatever their tile size.
constexpr std::int64_t kLeastLength = 64;

std::int64_t odd_multiple_below(std::int64_t length, std::int64_t step) {
  const std::int64_t steps = (length - 1) / step;
  return (steps % 2 == 1 ? steps : steps - 1) * step;
}

}  // namespace

OtherSizes::OtherSizes(const UserFamily& family, Workload workload, Config kernel)
    : family_{family}, tuned_{std::move(workload)}, kernel_{std::move(kernel)} {
  tuned_.batch = 1;
  for (const Axis& axis : tuned_.size.axes()) axes_.push_back(axis.name);
  for (const Setting& setting : family.description().settings) axes_.push_back(setting.name);
  std::erase_if(axes_, [&](const Dimension& axis) {
    return family.user_file().has_fixed_size || length_of(tuned_, axis) < 2;
  });
}

bool OtherSizes::has_same_code(const Workload& workload) const try {
  return family_.source(workload, kernel_).text == family_.source(tuned_, kernel_).text &&
         family_.reference_source(workload).text == family_.reference_source(tuned_).text;
} catch (const InputError&) {
  return false;
}

bool OtherSizes::can_run(const Workload& workload) const {
  return family_.can_launch(workload, kernel_) && has_same_code(workload);
}

Workload OtherSizes::nearest_allowed(const Workload& wanted, const std::vector<Dimension>& axes,
                                     std::int64_t stride) const {
  constexpr std::int64_t kMostTries = 128;
  for (std::int64_t tries = 0; tries < kMostTries; ++tries) {
    const std::int64_t shift = stride * ((tries + 1) / 2) * (tries % 2 == 0 ? 1 : -1);
    Workload workload = wanted;
    for (const Dimension& axis : axes) set_length(workload, axis, length_of(wanted, axis) + shift);
    const auto is_near = [&](const Dimension& axis) {
      return length_of(workload, axis) > 0 && length_of(workload, axis) <= 2 * length_of(tuned_, axis);
    };
    if (workload != tuned_ && std::ranges::all_of(axes, is_near) && family_.can_launch(workload, kernel_))
      return workload;
  }
  return wanted;
}

std::int64_t OtherSizes::threads(const Workload& workload) const {
  std::int64_t most = 0;
  for (const GridCount& grid : family_.grids(workload, kernel_))
    most = std::max(most, grid.blocks * grid.threads_per_block);
  return most;
}

std::int64_t OtherSizes::tile_of(std::size_t launch, const Dimension& axis) const {
  const auto blocks_at = [&](std::int64_t length) {
    Workload workload = tuned_;
    set_length(workload, axis, length);
    return family_.grids(workload, kernel_).at(launch).blocks;
  };
  const auto least_with_grid_of = [&](std::int64_t length) {
    const std::int64_t blocks = blocks_at(length);
    return *std::ranges::partition_point(std::views::iota(std::int64_t{1}, length + 1),
                                         [&](std::int64_t shorter) { return blocks_at(shorter) < blocks; });
  };
  // The grid at four times the length has grown at least twice, even if one block covers the tuned length.
  const std::int64_t last_step = least_with_grid_of(4 * length_of(tuned_, axis));
  return last_step == 1 ? 0 : last_step - least_with_grid_of(last_step - 1);
}

std::int64_t OtherSizes::tile_of_grids(const Dimension& axis) const {
  std::int64_t common = 0;
  const std::size_t launches = family_.grids(tuned_, kernel_).size();
  for (std::size_t launch = 0; launch < launches; ++launch) {
    if (const std::int64_t own = tile_of(launch, axis); own > 0)
      common = std::min<std::int64_t>(std::lcm(std::max<std::int64_t>(common, 1), own), runtime::kMaxSide);
  }
  return common;
}

std::int64_t OtherSizes::tile(const Dimension& axis) const {
  const std::int64_t length = length_of(tuned_, axis);
  const std::int64_t of_grids = tile_of_grids(axis);
  return of_grids > 1 ? of_grids : std::max<std::int64_t>((length & -length) / 4, 1);
}

std::vector<Workload> OtherSizes::multiples_of(std::int64_t step, const std::vector<Dimension>& axes,
                                               bool alike) const {
  std::vector<Workload> sizes{tuned_, tuned_};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Dimension& axis = alike ? axes.front() : axes[i];
    // Axes of equal length would hide a kernel that confuses them.
    const std::int64_t apart = alike ? 0 : 2 * step * static_cast<std::int64_t>(i);
    const std::int64_t own_tile = std::max(tile_of_grids(axis), 2 * step);
    const std::int64_t few_tiles = divide_up(std::max(2 * own_tile, kLeastLength), own_tile) * own_tile;
    const std::int64_t tuned = length_of(tuned_, axis);
    const std::int64_t near = odd_multiple_below(tuned > 4 * apart ? tuned - apart : tuned, step);
    if (near < 1) return {};
    set_length(sizes[0], axes[i], near);
    set_length(sizes[1], axes[i], std::min(few_tiles + step + apart, near));
  }
  for (Workload& size : sizes) size = nearest_allowed(size, axes, 2 * step);
  if (sizes[0] == sizes[1]) sizes.pop_back();
  std::erase_if(sizes, [&](const Workload& size) { return !has_same_code(size); });
  return sizes;
}

std::optional<Workload> OtherSizes::longer(const Dimension& axis, std::int64_t step) const {
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 30;
  const std::int64_t length = length_of(tuned_, axis);
  const std::int64_t of_grids = tile_of_grids(axis);
  Workload workload = tuned_;
  set_length(workload, axis, 2 * divide_up(length, step) * step + step);
  if ((of_grids > 0 && of_grids < length) || length > runtime::kMaxSide / 4 || !can_run(workload)) return {};
  const Work work = work_of(family_, workload);
  return work.input_bytes + work.output_bytes <= kMostBytes ? std::optional{workload} : std::nullopt;
}

Workload OtherSizes::smallest() const {
  constexpr std::int64_t kTurns = 4;
  Workload small = tuned_;
  for (const Dimension& axis : axes_) {
    const std::int64_t least = std::max(kTurns * tile_of_grids(axis), kLeastLength);
    for (Workload half = small;; small = half) {
      const std::int64_t length = divide_up<std::int64_t>(length_of(small, axis), 2);
      set_length(half, axis, length);
      const bool keeps_turns = threads(half) < threads(small) || length >= kTurns * threads(half);
      if (length < least || !keeps_turns || !can_run(half)) break;
    }
  }
  return small;
}

}  // namespace gtune
