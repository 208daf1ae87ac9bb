#include "profiler/capture/cupti_client.hpp"

#include <chrono>

#include "profiler/capture/decode.hpp"
#include "profiler/capture/tracer.hpp"

namespace gtune {
namespace {

/// CUPTI's buffer callbacks carry no pointer of ours.
CuptiClient* the_client = nullptr;

std::uint64_t CUPTIAPI stamp() { return static_cast<std::uint64_t>(CuptiClient::now_ns()); }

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

CuptiClient::CuptiClient(CuptiListener& listener, std::size_t buffer_bytes, std::size_t ready_buffers)
    : listener_{listener}, buffers_{buffer_bytes, ready_buffers} {}

std::int64_t CuptiClient::now_ns() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

void CuptiClient::connect() {
  the_client = this;
  // Subscribing is what fails cleanly when another tool is attached.
  check(cupti_.subscribe(&subscriber_, on_callback, this), "start");
  // If refused, a failure in the background still shows on the next flush, only with less detail.
  cupti_.enable_domain(1, subscriber_, CUPTI_CB_DOMAIN_STATE);

  // Else CUPTI clears each buffer itself, inside the traced call. If refused, that is all it costs.
  std::uint8_t zeroed = 1;
  std::size_t zeroed_bytes = sizeof zeroed;
  cupti_.set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &zeroed_bytes, &zeroed);

  check(cupti_.register_clock(stamp), "take a clock");
  check(cupti_.register_buffer_callbacks(on_buffer_requested, on_buffer_completed), "take buffers");
}

void CuptiClient::enable_work_records(bool serial) {
  // Not GRAPH_TRACE, which hides the nodes of a graph.
  for (const CUpti_ActivityKind kind :
       {serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
        CUPTI_ACTIVITY_KIND_OVERHEAD}) {
    enable_records(kind);
  }
}

void CuptiClient::serialise_kernels() {
  check(cupti_.disable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), "stop instrumenting kernels");
  enable_records(CUPTI_ACTIVITY_KIND_KERNEL);
}

void CuptiClient::enable_records(CUpti_ActivityKind kind) {
  check(cupti_.enable(kind), "record activity kind " + std::to_string(kind));
}

bool CuptiClient::enable_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, bool on) const {
  return cupti_.enable_callback(on ? 1 : 0, subscriber_, domain, id) == CUPTI_SUCCESS;
}

/// All or nothing: migrations without their faults would make a stalled kernel look well overlapped.
bool CuptiClient::enable_paging_records(bool with_host_faults) const {
  const auto counter = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    // The scope and the device have been ignored since CUDA 7, but the scope must be a valid one.
    return CUpti_ActivityUnifiedMemoryCounterConfig{
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE,
        .kind = kind,
        .deviceId = 0,
        .enable = 1};
  };
  std::vector counters{counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD),
                       counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH),
                       counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT)};
  if (with_host_faults)
    counters.push_back(counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT));
  return cupti_.configure_unified_memory(counters.data(), static_cast<std::uint32_t>(counters.size())) ==
             CUPTI_SUCCESS &&
         cupti_.enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS;
}

void CuptiClient::check(CUptiResult result, const std::string& intent) {
  if (const std::scoped_lock lock{mutex_}; !fatal_error_.empty()) {
    throw TracingUnavailable{"CUPTI has shut itself down (" + fatal_error_ + "); " +
                             fix_for(CUPTI_ERROR_UNKNOWN)};
  }
  if (result != CUPTI_SUCCESS) {
    throw TracingUnavailable{"CUPTI could not " + intent + " (" + cupti_.name_of(result) + "); " +
                             fix_for(result)};
  }
}

void CuptiClient::flush() { check(cupti_.flush_all(0), "deliver its records"); }

void CuptiClient::flush_by_force() {
  check(cupti_.flush_all(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "deliver its last records");
}

std::int64_t CuptiClient::take_dropped_count() {
  std::size_t dropped = 0;
  check(cupti_.take_dropped_count(nullptr, 0, &dropped), "count dropped records");
  return static_cast<std::int64_t>(dropped);
}

void CuptiClient::read_buffer(std::uint8_t* buffer, std::size_t valid_bytes) {
  CUpti_Activity* record = nullptr;
  CUptiResult result = CUPTI_SUCCESS;
  while ((result = cupti_.get_next_record(buffer, valid_bytes, &record)) == CUPTI_SUCCESS) {
    listener_.on_record(*record);
    release(*record);
  }
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) listener_.on_unreadable_record();
}

void CuptiClient::on_buffer_requested(std::uint8_t** buffer, std::size_t* bytes,
                                      std::size_t* max_records) noexcept {
  const std::span<std::uint8_t> lent = the_client->buffers_.lend();
  *buffer = lent.data();
  *bytes = lent.size();
  *max_records = the_client->listener_.most_records();
}

void CuptiClient::on_buffer_completed(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                                      std::size_t /*bytes*/, std::size_t valid_bytes) noexcept {
  if (!the_client->buffers_.owns(buffer)) return;  // The buffer belongs to another client of CUPTI.
  if (valid_bytes > 0) the_client->read_buffer(buffer, valid_bytes);
  the_client->buffers_.take_back({buffer, valid_bytes});
}

void CuptiClient::on_callback(void* client, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* data) noexcept {
  auto& self = *static_cast<CuptiClient*>(client);
  if (domain != CUPTI_CB_DOMAIN_STATE) return self.listener_.on_callback(domain, id, data);
  if (id != CUPTI_CBID_STATE_FATAL_ERROR) return;
  const auto& notice = static_cast<const CUpti_StateData*>(data)->notification;
  const std::scoped_lock lock{self.mutex_};
  self.fatal_error_ = "error " + std::to_string(notice.result);
  if (notice.message != nullptr) self.fatal_error_.append(": ").append(notice.message);
}

}  // namespace gtune
