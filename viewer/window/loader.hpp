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
  Loader(std::filesystem::path file, Request first, Receiver receiver);

  void load(Request request);
  /// Whether the latest request is still unanswered.
  [[nodiscard]] bool is_busy() const { return answered_ != asked_; }

 private:
  void serve(const std::stop_token& stop, Results results);

  Receiver receiver_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Request request_;
  std::int64_t asked_ = 1;  ///< Written under the mutex by the owner's thread alone, as is the request.
  std::int64_t answered_ = 0;
  std::jthread thread_;
};

}  // namespace gtune::viewer
