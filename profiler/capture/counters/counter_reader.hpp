#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "db/records/launch.hpp"

namespace gtune {

/// The hardware counters cannot be read. The message says why, and how to allow them.
class CountersUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads hardware counters in the CUDA context that is current when it is made, which must be current for
/// every call. Make one and keep it: setting up takes about a second, and each kernel then 0.16 s on an H100.
/// Everything throws CountersUnavailable.
///
/// Counted kernels run one at a time, and each several times over with its memory restored in between. So
/// their results are right and their times mean nothing, and none may wait for another or for the host.
/// Between counts the GPU runs at full speed.
///
/// Unload no module while the counters are held: CUPTI 13.0 then often crashes in a later count.
class CounterReader {
 public:
  static constexpr std::size_t kMostKernels = 16;  ///< Per count. Later kernels are not counted.

  CounterReader();
  ~CounterReader();

  /// Calls `work` once, and gives the counters of each kernel that it launched, in launch order. Launch
  /// directly: a graph's kernels would be neither counted nor run. What `work` throws passes through.
  [[nodiscard]] std::vector<Counters> count(const std::function<void()>& work);

  /// The two halves of `count`, for work that cannot be wrapped in a function.
  void start();
  [[nodiscard]] std::vector<Counters> finish();

  /// From its first count on, a reader holds the GPU's counters. This lets other processes have them, at the
  /// price of 0.2 s more for the next count.
  void release();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gtune
