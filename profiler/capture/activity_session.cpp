#include "profiler/capture/activity_session.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "profiler/capture/decode.hpp"
#include "profiler/capture/tracing_unavailable.hpp"

namespace gtune {
namespace {

constexpr std::size_t kBufferBytes = 1 << 20;
/// CUDA 13 takes a buffer for each thread that calls it, and more for its own records.
constexpr std::size_t kReadyBuffers = 8;
/// About 100 MB. Records beyond it are counted as lost.
constexpr std::size_t kMaxRecords = 1'000'000;
/// Paging records are taken to be complete once this long a wait brings no more.
constexpr std::chrono::milliseconds kPagingQuiet{2};
constexpr int kMaxPagingWaits = 100;

}  // namespace

ActivitySession::ActivitySession() : client_{*this, kBufferBytes, kReadyBuffers} {}

ActivitySession& ActivitySession::instance() {
  // Starting twice would find gtune's own subscription in the way, and re-registering the clock corrupts
  // stamps.
  static ActivitySession* session = nullptr;
  static const std::exception_ptr failure = []() -> std::exception_ptr {
    try {
      session = new ActivitySession;
      session->start();
      return nullptr;
    } catch (const TracingUnavailable&) {
      return std::current_exception();
    }
  }();
  if (failure) std::rethrow_exception(failure);
  return *session;
}

void ActivitySession::start() {
  client_.connect();
  records_migrations_ = client_.enable_paging_records();
  client_.enable_work_records();
  client_.enable_records(CUPTI_ACTIVITY_KIND_RUNTIME);
}

/// The GPU is idle, so a record that is still unfinished will stay so. A normal flush would silently withhold
/// its whole buffer. A forced flush loses only that record, and the loss is counted.
void ActivitySession::flush() {
  client_.flush();
  client_.flush_by_force();
}

/// Paging records come from the driver through a thread of CUPTI's, and can trail the synchronisation.
void ActivitySession::await_paging_records() {
  const auto count = [&] {
    const std::scoped_lock lock{mutex_};
    return std::ranges::count_if(recording_.records, is_paging, &ActivityRecord::activity);
  };
  for (int wait = 0; wait < kMaxPagingWaits; ++wait) {
    const auto before = count();
    std::this_thread::sleep_for(kPagingQuiet);
    flush();
    if (count() == before) return;
  }
}

void ActivitySession::start_recording() {
  flush();
  client_.take_dropped_count();
  const std::scoped_lock lock{mutex_};
  recording_ = {};
  keeping_ = true;
}

ActivityRecords ActivitySession::finish_recording() {
  flush();
  if (records_migrations_) await_paging_records();
  const std::int64_t dropped = client_.take_dropped_count();
  const std::scoped_lock lock{mutex_};
  keeping_ = false;
  recording_.lost_records += dropped;
  return std::exchange(recording_, {});
}

void ActivitySession::on_record(const CUpti_Activity& record) {
  std::optional<ActivityRecord> decoded = decode(record, client_.library().get_callback_name);
  const std::scoped_lock lock{mutex_};
  if (!keeping_ || !decoded) return;
  if (recording_.records.size() < kMaxRecords) {
    recording_.records.push_back(std::move(*decoded));
  } else {
    ++recording_.lost_records;
  }
}

void ActivitySession::on_unreadable_record() {
  const std::scoped_lock lock{mutex_};
  ++recording_.lost_records;
}

}  // namespace gtune
