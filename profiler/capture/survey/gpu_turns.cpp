#include "profiler/capture/survey/gpu_turns.hpp"

#include <fcntl.h>

#include <unistd.h>

#include <thread>

namespace gtune {
namespace {

/// A shorter pause would hand the GPU over in the middle of a loop, which then finds its data out of the
/// cache.
constexpr std::chrono::milliseconds kPauseThatEndsTurn{20};

}  // namespace

GpuTurns::GpuTurns(const SurveyRequest& request, std::function<void()> on_timeout)
    : file_{open(request.turns_file.c_str(), O_RDONLY | O_CLOEXEC)},
      most_s_{request.most_gpu_s},
      on_timeout_{std::move(on_timeout)} {
  std::thread{[this] { watch(); }}.detach();
}

void GpuTurns::hold(int lock) {
  if (lock_ == LOCK_EX) earlier_turns_ += Clock::now() - turn_start_;
  TEMP_FAILURE_RETRY(flock(file_, lock));
  lock_ = lock;
  turn_start_ = Clock::now();
}

void GpuTurns::enter_call(bool is_launch) {
  const std::scoped_lock guard{mutex_};
  ++open_calls_;
  if (is_launch ? lock_ != LOCK_EX : lock_ == LOCK_UN) hold(is_launch ? LOCK_EX : LOCK_SH);
}

void GpuTurns::leave_call() {
  const std::scoped_lock guard{mutex_};
  open_calls_ = std::max(open_calls_ - 1, 0);
  last_call_ = Clock::now();
}

double GpuTurns::total_s() {
  const std::scoped_lock guard{mutex_};
  const Clock::duration current = lock_ == LOCK_EX ? Clock::now() - turn_start_ : Clock::duration{};
  return std::chrono::duration<double>{earlier_turns_ + current}.count();
}

void GpuTurns::watch() {
  while (most_s_ == 0 || total_s() < most_s_) {
    std::this_thread::sleep_for(kPauseThatEndsTurn / 4);
    const std::scoped_lock guard{mutex_};
    if (lock_ != LOCK_UN && open_calls_ == 0 && Clock::now() - last_call_ > kPauseThatEndsTurn) hold(LOCK_UN);
  }
  on_timeout_();
}

}  // namespace gtune
