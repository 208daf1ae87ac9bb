#include "tests/kernels/harness/device_buffer.hpp"

#include <algorithm>
#include <new>

namespace gtune::harness {
namespace {

constexpr std::align_val_t kAlignment{256};

}  // namespace

DeviceBuffer::DeviceBuffer(std::size_t bytes, std::size_t misalignment)
    : memory_{static_cast<std::byte*>(::operator new(misalignment + bytes, kAlignment))},
      bytes_{memory_.get() + misalignment, bytes} {
  poison();
}

DeviceBuffer::DeviceBuffer(const Bytes& contents, std::size_t misalignment)
    : DeviceBuffer{contents.size(), misalignment} {
  std::ranges::copy(contents, data());
}

bool DeviceBuffer::front_is_untouched() const {
  return std::all_of(memory_.get(), data(), [](std::byte byte) { return byte == kPoison; });
}

void DeviceBuffer::poison() { std::fill(memory_.get(), data() + bytes_.size(), kPoison); }

void DeviceBuffer::Free::operator()(std::byte* memory) const noexcept {
  ::operator delete(memory, kAlignment);
}

}  // namespace gtune::harness
