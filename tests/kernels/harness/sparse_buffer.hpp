#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <system_error>

namespace gtune::harness {

/// Zeros that take no memory until they are touched.
class SparseBuffer {
 public:
  explicit SparseBuffer(std::size_t bytes)
      : bytes_{bytes},
        data_{mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                   0)} {
    if (data_ == MAP_FAILED) throw std::system_error{errno, std::generic_category(), "reserving addresses"};
    madvise(data_, bytes, MADV_NOHUGEPAGE);
  }
  SparseBuffer(const SparseBuffer&) = delete;
  SparseBuffer& operator=(const SparseBuffer&) = delete;
  ~SparseBuffer() { munmap(data_, bytes_); }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  std::size_t bytes_;
  void* data_;
};

}  // namespace gtune::harness
