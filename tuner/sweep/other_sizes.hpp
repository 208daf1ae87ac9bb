// The sizes at which a winner is checked, beside the one that it was tuned for.
#pragma once

#include "tuner/sweep/size_rule.hpp"

namespace gtune {

/// One configuration's view of the sizes near a workload.
class OtherSizes {
 public:
  OtherSizes(const UserFamily& family, Workload workload, Config kernel);

  /// The axes of the size and the integer settings, but for those of length 1.
  [[nodiscard]] const std::vector<Dimension>& axes() const { return axes_; }

  /// How much longer the axis must get for the grid to grow. If the grid does not follow it, this is the
  /// largest power of two that divides its length several times.
  [[nodiscard]] std::int64_t tile(const Dimension& axis) const;

  /// Smaller workloads in which these axes are odd multiples of `step`: one just below the tuned size, and
  /// one just above a few tiles. With `alike` the axes keep one length. Each is moved to meet the
  /// constraints, if that is possible. Those that need other compiled code are left out.
  [[nodiscard]] std::vector<Workload> multiples_of(std::int64_t step, const std::vector<Dimension>& axes,
                                                   bool alike) const;

  /// About twice as long in an axis over which a thread or a block must loop, if that can run.
  [[nodiscard]] std::optional<Workload> longer(const Dimension& axis, std::int64_t step) const;

  /// As small as it can be while the grid keeps several blocks, and each thread's loops several turns.
  [[nodiscard]] Workload smallest() const;

 private:
  [[nodiscard]] bool has_same_code(const Workload& workload) const;
  /// Moved by multiples of `stride` in these axes. Unmoved if the constraints allow no size nearby.
  [[nodiscard]] Workload nearest_allowed(const Workload& wanted, const std::vector<Dimension>& axes,
                                         std::int64_t stride) const;
  /// Whether the constraints hold there, and the same compiled code serves.
  [[nodiscard]] bool can_run(const Workload& workload) const;
  /// 0 if this launch's grid does not follow the axis.
  [[nodiscard]] std::int64_t tile_of(std::size_t launch, const Dimension& axis) const;
  [[nodiscard]] std::int64_t tile_of_grids(const Dimension& axis) const;
  [[nodiscard]] std::int64_t threads(const Workload& workload) const;

  const UserFamily& family_;
  Workload tuned_;
  Config kernel_;
  std::vector<Dimension> axes_;
};

}  // namespace gtune
