#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

namespace gtune::runtime {

/// A multithreaded memcpy. One core reaches only a fifth of the bandwidth of PCIe 5.
class CopyTeam {
 public:
  /// The caller's thread is one of `threads`.
  explicit CopyTeam(int threads) {
    for (int i = 1; i < threads; ++i) helpers_.emplace_back([this] { help(); });
  }
  CopyTeam(const CopyTeam&) = delete;
  CopyTeam& operator=(const CopyTeam&) = delete;
  ~CopyTeam() {
    announce([this] { stopping_ = true; });
    for (std::thread& helper : helpers_) helper.join();
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
    to_ = to;
    from_ = from;
    bytes_ = bytes;
    const auto slices = static_cast<std::int64_t>((bytes + kSliceBytes - 1) / kSliceBytes);
    unfinished_ = slices;
    announce([&] { unclaimed_ = slices; });
    copy_slices();
    while (unfinished_ != 0) std::this_thread::yield();
  }

 private:
  /// With slices of 64 KiB, a frame's round trip to an H100 takes 40% longer.
  static constexpr std::size_t kSliceBytes = std::size_t{16} << 10U;
  /// Waking a thread takes longer than copying a frame, so helper threads stay awake this long for the next
  /// copy.
  static constexpr std::chrono::microseconds kLinger{500};

  template <class Change>
  void announce(const Change& change) {
    {
      const std::lock_guard<std::mutex> lock{mutex_};
      change();
    }
    wake_.notify_all();
  }

  /// `copy` cannot return while a slice is claimed, so the fields that describe the copy do not change during
  /// that time.
  void copy_slices() {
    for (std::int64_t left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      const std::size_t offset = static_cast<std::size_t>(left - 1) * kSliceBytes;
      std::memcpy(to_ + offset, from_ + offset, std::min(bytes_ - offset, std::size_t{kSliceBytes}));
      --unfinished_;
      left = unclaimed_;
    }
  }

  void help() {
    const auto called = [this] { return stopping_ || unclaimed_ > 0; };
    while (!stopping_) {
      copy_slices();
      const auto bedtime = std::chrono::steady_clock::now() + kLinger;
      while (!called() && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
      if (called()) continue;
      std::unique_lock<std::mutex> lock{mutex_};
      wake_.wait(lock, called);
    }
  }

  std::byte* to_ = nullptr;
  const std::byte* from_ = nullptr;
  std::size_t bytes_ = 0;
  std::atomic<std::int64_t> unclaimed_{0};
  std::atomic<std::int64_t> unfinished_{0};
  std::atomic<bool> stopping_{false};
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> helpers_;
};

}  // namespace gtune::runtime
