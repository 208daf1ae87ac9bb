#pragma once

#include <cstdint>
#include <mutex>

#include "profiler/capture/activity_record.hpp"
#include "profiler/capture/cupti_client.hpp"

namespace gtune {

/// Collects CUPTI's activity records in memory, call by call. It is never destroyed, since CUPTI may call
/// back from its own threads until the process is gone. Whatever CUPTI refuses throws TracingUnavailable.
class ActivitySession final : CuptiListener {
 public:
  /// Starts tracing on first use. A failure is final: later calls throw it again.
  static ActivitySession& instance();

  /// Drops the records so far and keeps the coming ones. The GPU must be idle, as for `finish_recording`.
  void start_recording();

  /// Waits for outstanding records and hands over all that were kept. Later ones are dropped as they arrive.
  [[nodiscard]] ActivityRecords finish_recording();

  [[nodiscard]] bool records_migrations() const { return records_migrations_; }
  [[nodiscard]] std::uint32_t api_version() const { return client_.library().api_version; }

 private:
  ActivitySession();

  void start();
  void flush();
  void await_paging_records();
  void on_record(const CUpti_Activity& record) override;
  void on_unreadable_record() override;

  CuptiClient client_;
  bool records_migrations_ = false;

  /// Guards what follows. CUPTI holds its own lock while it calls back, so never call it with this one held.
  std::mutex mutex_;
  bool keeping_ = false;
  ActivityRecords recording_;
};

}  // namespace gtune
