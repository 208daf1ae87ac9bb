// Lets several runs of a program overlap on the host, while one at a time runs kernels.
#pragma once

#include <sys/file.h>

#include <chrono>
#include <functional>
#include <mutex>

#include "profiler/capture/survey/survey.hpp"

namespace gtune {

/// A turn begins with a launch, and ends when the process has made no CUDA call for a while. Other calls,
/// such as those that make a context, may overlap with each other, but not with another process's turn, whose
/// kernels they would interrupt. Thread-safe. Never destroy it.
class GpuTurns {
 public:
  /// `on_timeout` is called on a thread of its own.
  GpuTurns(const SurveyRequest& request, std::function<void()> on_timeout);

  void enter_call(bool is_launch);
  void leave_call();
  [[nodiscard]] double total_s();

 private:
  using Clock = std::chrono::steady_clock;

  void hold(int lock);
  void watch();

  const int file_;
  const double most_s_;
  const std::function<void()> on_timeout_;

  std::mutex mutex_;  ///< Guards the members below.
  int lock_ = LOCK_UN;
  int open_calls_ = 0;
  Clock::time_point last_call_;
  Clock::time_point turn_start_;
  Clock::duration earlier_turns_{};
};

}  // namespace gtune
