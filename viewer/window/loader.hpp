#pragma once

#include <QObject>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "viewer/models/results.hpp"

namespace gtune::viewer {

/// Reads on a thread of its own, and reads again whenever the file changes.
class Loader : public QObject {
 public:
  using Receiver = std::function<void(View)>;

  /// `receiver` is called on the thread that made this, and never with the answer to an outdated request.
  Loader(std::filesystem::path file, Request first, Receiver receiver)
      : receiver_{std::move(receiver)},
        request_{std::move(first)},
        thread_{[this, file = std::move(file)](const std::stop_token& stop) { serve(stop, Results{file}); }} {
  }

  void load(Request request) {
    const std::scoped_lock lock{mutex_};
    request_ = std::move(request);
    ++asked_;
    changed_.notify_one();
  }

  /// Whether the latest request is still unanswered.
  [[nodiscard]] bool is_busy() const { return answered_ != asked_; }

 private:
  static constexpr std::chrono::milliseconds kLeastPause{500};
  /// A sweep that is under way needs the cores and the file's lock more than this does.
  static constexpr int kPausesPerRead = 5;

  void serve(const std::stop_token& stop, Results results) {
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

  Receiver receiver_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Request request_;
  std::int64_t asked_ = 1;  ///< Written under the mutex by the owner's thread alone, as is the request.
  std::int64_t answered_ = 0;
  std::jthread thread_;
};

}  // namespace gtune::viewer
