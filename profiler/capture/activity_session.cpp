#include "profiler/capture/activity_session.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "profiler/capture/decode.hpp"
#include "profiler/capture/tracing_unavailable.hpp"

namespace gtune {
namespace {

/// CUDA 13 takes a buffer for each thread that calls it, and more for its own records.
constexpr std::size_t kReadyBuffers = 8;
/// About 100 MB. Records beyond it are counted as lost.
constexpr std::size_t kMaxRecords = 1'000'000;
/// Paging records are taken to be complete once this long a wait brings no more.
constexpr std::chrono::milliseconds kPagingQuiet{2};
constexpr int kMaxPagingWaits = 100;

/// CUPTI's buffer callbacks carry no pointer of ours.
ActivitySession* the_session = nullptr;

std::uint64_t CUPTIAPI stamp() { return static_cast<std::uint64_t>(ActivitySession::now_ns()); }

std::string fix_for(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "another tool holds CUPTI: run without nsys, ncu, cuda-gdb or compute-sanitizer";
    case CUPTI_ERROR_NOT_INITIALIZED:
      return "the NVIDIA driver is missing or older than this CUPTI: update the driver, or set "
             "GTUNE_CUPTI_LIBRARY to an older CUPTI";
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "this system lets only administrators trace: run as root";
    default:
      return "check that an NVIDIA driver is loaded and is no older than this CUPTI";
  }
}

}  // namespace

ActivitySession::ActivitySession(const CuptiLibrary& cupti) : cupti_{cupti}, buffers_{kReadyBuffers} {}

ActivitySession& ActivitySession::instance() {
  // Starting twice would find gtune's own subscription in the way, and re-registering the clock corrupts
  // stamps.
  static const std::exception_ptr failure = []() -> std::exception_ptr {
    try {
      the_session = new ActivitySession{load_cupti()};
      the_session->subscribe();
      the_session->enable_records();
      return nullptr;
    } catch (const TracingUnavailable&) {
      return std::current_exception();
    }
  }();
  if (failure) std::rethrow_exception(failure);
  return *the_session;
}

std::int64_t ActivitySession::now_ns() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

/// Comes first, because it is what fails cleanly when another tool is attached.
void ActivitySession::subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  check(cupti_.subscribe(&subscriber, on_state_change, this), "start");
  // If refused, a failure in the background still shows on the next flush, only with less detail.
  cupti_.enable_domain(1, subscriber, CUPTI_CB_DOMAIN_STATE);
}

void ActivitySession::enable_records() {
  // Else CUPTI clears each buffer itself, inside the traced call. If refused, that is all it costs.
  std::uint8_t zeroed = 1;
  std::size_t zeroed_bytes = sizeof zeroed;
  cupti_.set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &zeroed_bytes, &zeroed);

  check(cupti_.register_clock(stamp), "take a clock");
  check(cupti_.register_buffer_callbacks(on_buffer_requested, on_buffer_completed), "take buffers");
  records_migrations_ = enable_paging_records();
  // Not KERNEL, which runs kernels one at a time, nor GRAPH_TRACE, which hides the nodes of a graph.
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_OVERHEAD}) {
    check(cupti_.enable(kind), "record activity kind " + std::to_string(kind));
  }
}

/// All or nothing: migrations without their faults would make a stalled kernel look well overlapped.
bool ActivitySession::enable_paging_records() const {
  const auto counter = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    // The scope and the device have been ignored since CUDA 7, but the scope must be a valid one.
    return CUpti_ActivityUnifiedMemoryCounterConfig{
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE,
        .kind = kind,
        .deviceId = 0,
        .enable = 1};
  };
  std::array counters{counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT)};
  return cupti_.configure_unified_memory(counters.data(), counters.size()) == CUPTI_SUCCESS &&
         cupti_.enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS;
}

void ActivitySession::check(CUptiResult result, const std::string& intent) {
  if (const std::scoped_lock lock{mutex_}; !fatal_error_.empty()) {
    throw TracingUnavailable{"CUPTI has shut itself down (" + fatal_error_ + "); " +
                             fix_for(CUPTI_ERROR_UNKNOWN)};
  }
  if (result != CUPTI_SUCCESS) {
    throw TracingUnavailable{"CUPTI could not " + intent + " (" + cupti_.name_of(result) + "); " +
                             fix_for(result)};
  }
}

/// The card is idle, so a record that is still unfinished will stay so. A plain flush would withhold the
/// whole buffer around it, without a word; forcing the rest out costs that one record, which is then counted.
void ActivitySession::flush() {
  check(cupti_.flush_all(0), "deliver its records");
  check(cupti_.flush_all(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "deliver its last records");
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

std::int64_t ActivitySession::take_dropped_count() {
  std::size_t dropped = 0;
  check(cupti_.take_dropped_count(nullptr, 0, &dropped), "count dropped records");
  return static_cast<std::int64_t>(dropped);
}

void ActivitySession::start_recording() {
  flush();
  take_dropped_count();
  const std::scoped_lock lock{mutex_};
  recording_ = {};
  keeping_ = true;
}

Recording ActivitySession::finish_recording() {
  flush();
  if (records_migrations_) await_paging_records();
  const std::int64_t dropped = take_dropped_count();
  const std::scoped_lock lock{mutex_};
  keeping_ = false;
  recording_.lost_records += dropped;
  return std::exchange(recording_, {});
}

void ActivitySession::read_buffer(std::uint8_t* buffer, std::size_t valid_bytes) {
  CUpti_Activity* record = nullptr;
  CUptiResult result = CUPTI_SUCCESS;
  while ((result = cupti_.get_next_record(buffer, valid_bytes, &record)) == CUPTI_SUCCESS) {
    std::optional<ActivityRecord> decoded = decode(*record, cupti_.get_callback_name);
    release(*record);
    const std::scoped_lock lock{mutex_};
    if (!keeping_ || !decoded) continue;
    if (recording_.records.size() < kMaxRecords) {
      recording_.records.push_back(std::move(*decoded));
    } else {
      ++recording_.lost_records;
    }
  }
  // An unreadable record hides how many follow it.
  const std::scoped_lock lock{mutex_};
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) ++recording_.lost_records;
}

void ActivitySession::on_buffer_requested(std::uint8_t** buffer, std::size_t* bytes,
                                          std::size_t* max_records) noexcept {
  const std::span<std::uint8_t> lent = the_session->buffers_.lend();
  *buffer = lent.data();
  *bytes = lent.size();
  *max_records = 0;  // As many as fit.
}

void ActivitySession::on_buffer_completed(CUcontext /*context*/, std::uint32_t /*stream*/,
                                          std::uint8_t* buffer, std::size_t /*bytes*/,
                                          std::size_t valid_bytes) noexcept {
  if (!the_session->buffers_.owns(buffer)) return;  // Another client of CUPTI lent it.
  if (valid_bytes > 0) the_session->read_buffer(buffer, valid_bytes);
  the_session->buffers_.take_back(buffer);
}

void ActivitySession::on_state_change(void* session, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                      const void* data) noexcept {
  if (domain != CUPTI_CB_DOMAIN_STATE || id != CUPTI_CBID_STATE_FATAL_ERROR) return;
  auto& self = *static_cast<ActivitySession*>(session);
  const auto& notice = static_cast<const CUpti_StateData*>(data)->notification;
  const std::scoped_lock lock{self.mutex_};
  self.fatal_error_ = "error " + std::to_string(notice.result);
  if (notice.message != nullptr) self.fatal_error_.append(": ").append(notice.message);
}

}  // namespace gtune
