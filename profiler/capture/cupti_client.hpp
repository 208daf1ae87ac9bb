#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "profiler/capture/cupti_library.hpp"

namespace gtune {

/// Zeroed buffers for CUPTI to write records into. It asks for them in the middle of the traced call, so they
/// are made, touched and cleared beforehand. Thread-safe.
class BufferPool {
 public:
  BufferPool(std::size_t buffer_bytes, std::size_t ready_buffers) : buffer_bytes_{buffer_bytes} {
    while (ready_.size() < ready_buffers) grow();
  }

  /// The pool grows when it is empty, because declining a request can crash CUPTI before 12.9.
  [[nodiscard]] std::span<std::uint8_t> lend() {
    const std::scoped_lock lock{mutex_};
    if (ready_.empty()) grow();
    std::uint8_t* buffer = ready_.back();
    ready_.pop_back();
    return {buffer, buffer_bytes_};
  }

  [[nodiscard]] bool owns(const std::uint8_t* buffer) const {
    const std::scoped_lock lock{mutex_};
    return std::ranges::any_of(storage_, [&](const auto& words) {
      return reinterpret_cast<const std::uint8_t*>(words.data()) == buffer;
    });
  }

  /// `buffer` must be one that `lend` gave.
  void take_back(std::uint8_t* buffer) {
    std::memset(buffer, 0, buffer_bytes_);
    const std::scoped_lock lock{mutex_};
    ready_.push_back(buffer);
  }

 private:
  void grow() {
    auto& words = storage_.emplace_back(buffer_bytes_ / sizeof(std::uint64_t));
    ready_.push_back(reinterpret_cast<std::uint8_t*>(words.data()));
  }

  const std::size_t buffer_bytes_;
  mutable std::mutex mutex_;
  std::vector<std::vector<std::uint64_t>> storage_;  ///< Words, since records are aligned to 8 bytes.
  std::vector<std::uint8_t*> ready_;
};

/// Receives CUPTI's callbacks. CUPTI calls from any thread while it holds its own lock, so never call CUPTI
/// while holding a mutex that a callback takes.
class CuptiListener {
 public:
  virtual void on_record(const CUpti_Activity& record) = 0;
  /// The number of records after an unreadable one is unknown.
  virtual void on_unreadable_record() = 0;
  virtual void on_callback(CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* /*data*/) {}
  /// For the next buffer; 0 for as many as fit.
  [[nodiscard]] virtual std::size_t most_records() const { return 0; }

 protected:
  ~CuptiListener() = default;
};

/// The process's one connection to CUPTI. Never destroy it or its listener, since CUPTI may call back until
/// the process is gone. Whatever CUPTI refuses throws TracingUnavailable.
class CuptiClient {
 public:
  /// Only loads the library.
  CuptiClient(CuptiListener& listener, std::size_t buffer_bytes, std::size_t ready_buffers);

  /// The clock that stamps the records.
  static std::int64_t now_ns();

  /// Call this first, and only once: CUPTI refuses a second subscription.
  void connect();

  /// Call between the start of CUDA and the first allocation. False if the platform refuses.
  [[nodiscard]] bool enable_paging_records() const;
  /// Kernels, copies, fills and overhead. To let kernels overlap, CUPTI adds code to each block; `serial`
  /// ones run as they are, but one at a time.
  void enable_work_records(bool serial = false);
  /// Makes kernels `serial` from now on.
  void serialise_kernels();
  void enable_records(CUpti_ActivityKind kind);
  /// False if this CUPTI does not know it.
  bool enable_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, bool on = true) const;

  /// Delivers the buffers in which every record is finished.
  void flush();
  /// Delivers all buffers. Unfinished records are lost.
  void flush_by_force();
  std::int64_t take_dropped_count();

  [[nodiscard]] const CuptiLibrary& library() const { return cupti_; }

 private:
  void check(CUptiResult result, const std::string& intent);
  void read_buffer(std::uint8_t* buffer, std::size_t valid_bytes);

  static void CUPTIAPI on_buffer_requested(std::uint8_t** buffer, std::size_t* bytes,
                                           std::size_t* max_records) noexcept;
  static void CUPTIAPI on_buffer_completed(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                                           std::size_t bytes, std::size_t valid_bytes) noexcept;
  static void CUPTIAPI on_callback(void* client, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                   const void* data) noexcept;

  const CuptiLibrary cupti_;
  CuptiListener& listener_;
  BufferPool buffers_;
  CUpti_SubscriberHandle subscriber_ = nullptr;

  std::mutex mutex_;  ///< Guards the members below.
  std::string fatal_error_;
};

}  // namespace gtune
