#include "profiler/capture/buffer_pool.hpp"

#include <algorithm>
#include <cstring>

namespace gtune {

BufferPool::BufferPool(std::size_t buffer_bytes, std::size_t ready_buffers) : buffer_bytes_{buffer_bytes} {
  while (ready_.size() < ready_buffers) grow();
}

std::span<std::uint8_t> BufferPool::lend() {
  const std::scoped_lock lock{mutex_};
  if (ready_.empty()) grow();
  std::uint8_t* buffer = ready_.back();
  ready_.pop_back();
  return {buffer, buffer_bytes_};
}

bool BufferPool::owns(const std::uint8_t* buffer) const {
  const std::scoped_lock lock{mutex_};
  return std::ranges::any_of(storage_, [&](const auto& words) {
    return reinterpret_cast<const std::uint8_t*>(words.data()) == buffer;
  });
}

void BufferPool::take_back(std::uint8_t* buffer) {
  std::memset(buffer, 0, buffer_bytes_);
  const std::scoped_lock lock{mutex_};
  ready_.push_back(buffer);
}

void BufferPool::grow() {
  auto& words = storage_.emplace_back(buffer_bytes_ / sizeof(std::uint64_t));
  ready_.push_back(reinterpret_cast<std::uint8_t*>(words.data()));
}

}  // namespace gtune
