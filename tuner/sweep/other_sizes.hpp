// The sizes at which a winner is checked, in addition to the size that it was tuned for.
#pragma once

#include "tuner/sweep/size_rule.hpp"

namespace gtune {

/// Chooses sizes near a workload at which to check one configuration.
class OtherSizes {
 public:
  OtherSizes(const UserFamily& family, Workload workload, Config kernel);

  /// The axes of the size and the integer settings, except those of length 1.
  [[nodiscard]] const std::vector<Dimension>& axes() const { return axes_; }

  /// How much longer the axis must become for the grid to grow. If the grid does not depend on the axis,
  /// returns a quarter of the largest power of two that divides the axis's length, and at least 1.
  [[nodiscard]] std::int64_t tile(const Dimension& axis) const;

  /// Returns smaller workloads in which these axes are odd multiples of `step`: one just below the tuned
  /// size, and one just above a few tiles. With `alike`, all the axes have the same length. Each workload is
  /// adjusted to meet the constraints if possible. Workloads that need different compiled code are left out.
  [[nodiscard]] std::vector<Workload> multiples_of(std::int64_t step, const std::vector<Dimension>& axes,
                                                   bool alike) const;

  /// Returns a workload about twice as long in an axis over which a thread or a block must loop, if that
  /// workload can run.
  [[nodiscard]] std::optional<Workload> longer(const Dimension& axis, std::int64_t step) const;

  /// The smallest workload for which the grid still has several blocks, and each thread's loops several
  /// iterations.
  [[nodiscard]] Workload smallest() const;

 private:
  [[nodiscard]] bool has_same_code(const Workload& workload) const;
  /// Adjusts these axes by multiples of `stride` to meet the constraints. Returns `wanted` if no nearby size
  /// meets them.
  [[nodiscard]] Workload nearest_allowed(const Workload& wanted, const std::vector<Dimension>& axes,
                                         std::int64_t stride) const;
  /// Whether the workload meets the constraints and can use the same compiled code.
  [[nodiscard]] bool can_run(const Workload& workload) const;
  /// Returns 0 if this launch's grid does not depend on the axis.
  [[nodiscard]] std::int64_t tile_of(std::size_t launch, const Dimension& axis) const;
  [[nodiscard]] std::int64_t tile_of_grids(const Dimension& axis) const;
  [[nodiscard]] std::int64_t threads(const Workload& workload) const;

  const UserFamily& family_;
  Workload tuned_;
  Config kernel_;
  std::vector<Dimension> axes_;
};

}  // namespace gtune
