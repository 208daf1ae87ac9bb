#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace gtune {

/// Zeroed buffers for CUPTI to write records into. It asks for them in the middle of the traced call, so they
/// are made, touched and cleared beforehand. Thread-safe.
class BufferPool {
 public:
  BufferPool(std::size_t buffer_bytes, std::size_t ready_buffers);

  /// The pool grows when it is empty, because declining a request can crash CUPTI before 12.9.
  [[nodiscard]] std::span<std::uint8_t> lend();

  [[nodiscard]] bool owns(const std::uint8_t* buffer) const;

  /// `buffer` must be one that `lend` gave.
  void take_back(std::uint8_t* buffer);

 private:
  void grow();

  const std::size_t buffer_bytes_;
  mutable std::mutex mutex_;
  std::vector<std::vector<std::uint64_t>> storage_;  ///< Words, since records are aligned to 8 bytes.
  std::vector<std::uint8_t*> ready_;
};

}  // namespace gtune
