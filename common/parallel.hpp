#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace gtune {

/// Calls `work` with each number below `count`. When all threads have ended, it throws what one of them
/// threw.
inline void for_each_in_parallel(std::size_t count, std::size_t threads,
                                 const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> running(std::min(count, threads));
  for (std::future<void>& thread : running) {
    thread = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    });
  }
  for (std::future<void>& thread : running) thread.get();
}

}  // namespace gtune
