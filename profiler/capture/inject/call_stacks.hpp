#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "profiler/capture/spool/spool.hpp"

namespace gtune {

/// The return addresses of the calling thread, from the innermost on.
class Backtrace {
 public:
  /// The tracer, the driver and the runtime take about 10 frames, and Thrust without optimisation 20 more.
  static constexpr std::size_t kProgram = 40;
  /// PyTorch's dispatcher lies between an operator and its launch, several times over.
  static constexpr std::size_t kFramework = 128;

  explicit Backtrace(std::size_t depth = kProgram);

  [[nodiscard]] std::span<const std::uintptr_t> addresses() const { return {addresses_.data(), count_}; }

 private:
  std::array<std::uintptr_t, kFramework> addresses_{};
  std::size_t depth_;
  std::size_t count_ = 0;
};

/// Finds the calls behind these return addresses in the files that are loaded now.
[[nodiscard]] CallStack locate_in_files(std::span<const std::uintptr_t> return_addresses);

/// Picks the calls that get a backtrace: by chance, so that no call site is favoured, and so many that it
/// takes a small share of the time. The first calls of each function are picked more often. Thread-safe.
class StackSampler {
 public:
  /// Counts the call in `function_calls`, which is its function's own counter.
  [[nodiscard]] bool picks(std::atomic<std::uint64_t>& function_calls);

  /// Reports how long a backtrace took.
  void charge(std::int64_t cost_ns);

 private:
  void end_block();

  std::atomic<std::uint64_t> calls_ = 0;
  std::atomic<std::int64_t> block_start_ns_ = 0;
  std::atomic<std::int64_t> last_block_ns_ = 0;
  std::atomic<std::int64_t> cost_ns_ = 10'000;
  std::atomic<double> affordable_share_ = 0;
};

}  // namespace gtune
