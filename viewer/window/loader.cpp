#include "viewer/window/loader.hpp"

namespace gtune::viewer {
namespace {

constexpr std::chrono::milliseconds kLeastPause{500};
/// A sweep that is under way needs the cores and the file's lock more than this does.
constexpr int kPausesPerRead = 5;

}  // namespace

Loader::Loader(std::filesystem::path file, Request first, Receiver receiver)
    : receiver_{std::move(receiver)},
      request_{std::move(first)},
      thread_{[this, file = std::move(file)](const std::stop_token& stop) { serve(stop, Results{file}); }} {}

void Loader::load(Request request) {
  const std::scoped_lock lock{mutex_};
  request_ = std::move(request);
  ++asked_;
  changed_.notify_one();
}

void Loader::serve(const std::stop_token& stop, Results results) {
  using Clock = std::chrono::steady_clock;
  std::int64_t served = 0;
  Clock::duration pause = kLeastPause;
  while (true) {
    std::unique_lock lock{mutex_};
    const bool was_asked = changed_.wait_for(lock, stop, pause, [&] { return asked_ != served; });
    if (stop.stop_requested()) return;
    const Request request = request_;
    served = asked_;
    lock.unlock();
    if (!was_asked && !results.is_stale()) continue;

    const auto start = Clock::now();
    auto view = std::make_shared<View>(results.view(request));
    pause = std::max<Clock::duration>(kLeastPause, (Clock::now() - start) * kPausesPerRead);
    const auto deliver = [this, served, view = std::move(view)] {
      if (served != asked_) return;
      answered_ = served;
      receiver_(std::move(*view));
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
  }
}

}  // namespace gtune::viewer
