#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "kernels/elements.hpp"

namespace gtune::harness {

/// A NaN in every floating-point precision.
constexpr std::byte kPoison{0xFF};

/// Heap memory that is aligned as cudaMalloc's and ends with its last byte, so that ASan sees any overrun.
class DeviceBuffer {
 public:
  /// The buffer is filled with poison, and begins `misalignment` bytes past an aligned address.
  explicit DeviceBuffer(std::size_t bytes, std::size_t misalignment = 0);
  explicit DeviceBuffer(const Bytes& contents, std::size_t misalignment = 0);

  [[nodiscard]] std::byte* data() const { return bytes_.data(); }
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data());
  }
  [[nodiscard]] Bytes contents() const { return {bytes_.begin(), bytes_.end()}; }
  /// Whether the bytes skipped for the misalignment, which ASan cannot guard, are still poison.
  [[nodiscard]] bool front_is_untouched() const;

  void poison();

 private:
  struct Free {
    void operator()(std::byte* memory) const noexcept;
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::span<std::byte> bytes_;
};

}  // namespace gtune::harness
