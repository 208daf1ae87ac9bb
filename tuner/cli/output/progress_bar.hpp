#pragma once

#include "common/channel.hpp"
#include "tuner/sweep/progress.hpp"

namespace gtune {

/// On stderr: a bar on a terminal, and otherwise a line every few seconds.
class ProgressBar final : public Progress {
 public:
  ProgressBar();
  ~ProgressBar() override;

  void begin(const std::string& phase, double until, double weight) override;
  void advance(double weight) override;

 private:
  void show();

  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
  std::string phase_;
  double done_ = 0;
  double until_ = 0;
  double per_weight_ = 0;
};

/// Takes the bar off the terminal before it returns what `work` returns.
template <class Work>
auto with_progress_bar(const Work& work) {
  ProgressBar bar;
  return work(bar);
}

}  // namespace gtune
