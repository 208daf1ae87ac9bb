#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "profiler/capture/activity_record.hpp"
#include "profiler/capture/buffer_pool.hpp"
#include "profiler/capture/cupti_library.hpp"

namespace gtune {

/// The process's one connection to CUPTI's activity records. It is never destroyed, since CUPTI may call back
/// from its own threads until the process is gone. Whatever CUPTI refuses throws TracingUnavailable.
class ActivitySession {
 public:
  /// Starts tracing on first use. A failure is final: later calls throw it again.
  static ActivitySession& instance();

  /// The clock that stamps the records.
  static std::int64_t now_ns();

  /// Drops the records so far and keeps the coming ones. The card must be idle, as for `finish_recording`.
  void start_recording();

  /// Waits for outstanding records and hands over all that were kept. Later ones are dropped as they arrive.
  [[nodiscard]] Recording finish_recording();

  [[nodiscard]] bool records_migrations() const { return records_migrations_; }
  [[nodiscard]] std::uint32_t api_version() const { return cupti_.api_version; }

 private:
  explicit ActivitySession(const CuptiLibrary& cupti);

  void subscribe();
  void enable_records();
  [[nodiscard]] bool enable_paging_records() const;
  void check(CUptiResult result, const std::string& intent);
  void flush();
  void await_paging_records();
  std::int64_t take_dropped_count();
  void read_buffer(std::uint8_t* buffer, std::size_t valid_bytes);

  static void CUPTIAPI on_buffer_requested(std::uint8_t** buffer, std::size_t* bytes,
                                           std::size_t* max_records) noexcept;
  static void CUPTIAPI on_buffer_completed(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                                           std::size_t bytes, std::size_t valid_bytes) noexcept;
  static void CUPTIAPI on_state_change(void* session, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                       const void* data) noexcept;

  const CuptiLibrary cupti_;
  BufferPool buffers_;
  bool records_migrations_ = false;

  /// Guards what follows. CUPTI holds its own lock while it calls back, so never call it with this one held.
  std::mutex mutex_;
  bool keeping_ = false;
  Recording recording_;
  std::string fatal_error_;
};

}  // namespace gtune
