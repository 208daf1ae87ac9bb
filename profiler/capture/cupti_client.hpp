#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "profiler/capture/cupti_library.hpp"

namespace gtune {

/// Zeroed buffers for CUPTI to write records into. It asks for them in the middle of the traced call, so the
/// first ones are made and touched beforehand. Thread-safe.
class BufferPool {
 public:
  BufferPool(std::size_t buffer_bytes, std::size_t ready_buffers) : buffer_bytes_{buffer_bytes} {
    while (ready_.size() < ready_buffers) {
      grow();
      explicit_bzero(ready_.back(), buffer_bytes_);
    }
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
    return std::ranges::any_of(storage_, [&](const auto& owned) { return owned.get() == buffer; });
  }

  /// `written` must be the part of a buffer from `lend` that CUPTI has filled.
  void take_back(std::span<std::uint8_t> written) {
    std::ranges::fill(written, 0);
    const std::scoped_lock lock{mutex_};
    ready_.push_back(written.data());
  }

 private:
  /// calloc leaves the pages untouched, so a buffer for a few records costs little time or memory.
  void grow() {
    auto* buffer = static_cast<std::uint8_t*>(std::calloc(buffer_bytes_, 1));
    if (buffer == nullptr) throw std::bad_alloc{};
    ready_.push_back(storage_.emplace_back(buffer, &std::free).get());
  }

  const std::size_t buffer_bytes_;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<std::uint8_t, decltype(&std::free)>> storage_;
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
  [[nodiscard]] virtual std::size_t most_records() { return 0; }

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
  [[nodiscard]] bool enable_paging_records(bool with_host_faults = false) const;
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
