#include "tuner/cli/output/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace gtune {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar() : on_terminal_{isatty(STDERR_FILENO) != 0} {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs(kClearLine.data(), stderr);
}

void ProgressBar::begin(const std::string& phase, double until, double weight) {
  phase_ = phase;
  done_ = until_;
  until_ = until;
  per_weight_ = (until - done_) / std::max(weight, 1.0);
  show();
}

void ProgressBar::advance(double weight) {
  done_ = std::min(done_ + weight * per_weight_, until_);
  show();
}

void ProgressBar::show() {
  const auto now = Clock::now();
  if (now - shown_ < Seconds{on_terminal_ ? 0.1 : 5}) return;
  shown_ = now;
  const double elapsed_s = Seconds{now - start_}.count();
  const std::string left =
      done_ < 0.02 ? "" : fmt::format(", about {:.0f} s left", elapsed_s * (1 - done_) / done_);
  if (on_terminal_) {
    constexpr int kWidth = 30;
    fmt::print(stderr, "{}[{:<{}}] {:3.0f}% {}{}", kClearLine,
               std::string(static_cast<std::size_t>(done_ * kWidth), '#'), kWidth, done_ * 100, phase_, left);
  } else {
    fmt::print(stderr, "{:3.0f}% after {:.0f} s: {}{}\n", done_ * 100, elapsed_s, phase_, left);
  }
}

}  // namespace gtune
