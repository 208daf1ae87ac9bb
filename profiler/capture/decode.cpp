#include "profiler/capture/decode.hpp"

#include <cstdlib>
#include <string_view>
#include <utility>

#include "profiler/capture/demangle.hpp"

namespace gtune {
namespace {

template <typename Layout>
const Layout& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Layout&>(record);
}

template <typename Layout>
ActivityRecord timed(Activity activity, std::string name, const Layout& record) {
  return {.activity = activity,
          .name = std::move(name),
          .start_ns = static_cast<std::int64_t>(record.start),
          .end_ns = static_cast<std::int64_t>(record.end)};
}

template <typename Layout>
ActivityRecord in_stream(Activity activity, std::string name, const Layout& record) {
  ActivityRecord decoded = timed(activity, std::move(name), record);
  decoded.stream = std::int64_t{record.streamId};
  decoded.correlation = record.correlationId;
  decoded.gpu = std::uint32_t{record.deviceId};
  if constexpr (requires { record.bytes; }) decoded.bytes = static_cast<std::int64_t>(record.bytes);
  return decoded;
}

ActivityRecord decode_kernel(const CUpti_ActivityKernel9& kernel) {
  ActivityRecord decoded =
      in_stream(Activity::kKernel, kernel.name == nullptr ? "kernel" : kernel.name, kernel);
  decoded.launch = {.grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
                    .block = {kernel.blockX, kernel.blockY, kernel.blockZ},
                    .registers = kernel.registersPerThread,
                    .local_bytes = static_cast<int>(kernel.localMemoryPerThread),
                    .shared_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory};
  return decoded;
}

std::string memory_name(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
      return "pageable";
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
      return "pinned";
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
      return "device";
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
      return "array";
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
      return "managed";
    default:
      return "unknown";
  }
}

Activity copy_activity(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return Activity::kUpload;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return Activity::kDownload;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return Activity::kHostCopy;
    default:
      return Activity::kDeviceCopy;
  }
}

ActivityRecord decode_copy(const CUpti_ActivityMemcpy6& copy) {
  ActivityRecord decoded = in_stream(copy_activity(copy.copyKind),
                                     memory_name(copy.srcKind) + " to " + memory_name(copy.dstKind), copy);
  if (decoded.correlation == 0) decoded.correlation = copy.runtimeCorrelationId;
  return decoded;
}

ActivityRecord decode_fill(const CUpti_ActivityMemset4& fill) {
  ActivityRecord decoded = in_stream(Activity::kDeviceCopy, "fill", fill);
  decoded.fill_value = std::uint32_t{fill.value};
  return decoded;
}

const char* migration_name(std::uint32_t cause) {
  switch (cause) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER:
      return "prefetch";
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_COHERENCE:
      return "on fault";
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_PREFETCH:
      return "driver's read-ahead";
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_EVICTION:
      return "eviction";
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_ACCESS_COUNTERS:
      return "frequent access";
    default:
      return "migration";
  }
}

/// These have no valid stream, and `value` is bytes only for migrations.
std::optional<ActivityRecord> decode_paging(const CUpti_ActivityUnifiedMemoryCounter3& counter) {
  const auto on_gpu = [&](Activity activity, const char* name, std::uint32_t gpu) {
    ActivityRecord decoded = timed(activity, name, counter);
    decoded.gpu = gpu;
    if (activity != Activity::kPageFault) decoded.bytes = static_cast<std::int64_t>(counter.value);
    return decoded;
  };
  switch (counter.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      return on_gpu(Activity::kMigrationUp, migration_name(counter.flags), counter.dstId);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      return on_gpu(Activity::kMigrationDown, migration_name(counter.flags), counter.srcId);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
      return on_gpu(Activity::kPageFault, "page faults", counter.srcId);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT: {
      ActivityRecord fault = timed(Activity::kOverhead, std::string{kHostFault}, counter);
      fault.end_ns = fault.start_ns;
      fault.faulting_instruction = std::uintptr_t{counter.value};
      return fault;
    }
    default:
      return std::nullopt;
  }
}

const char* overhead_name(CUpti_ActivityOverheadKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER:
      return "driver compiling";
    case CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING:
    case CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING:
      return "loading code";
    case CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL:
      return "command buffer full";
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION:
      return "instrumenting";
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH:
    case CUPTI_ACTIVITY_OVERHEAD_ACTIVITY_BUFFER_REQUEST:
      return "trace buffers";
    default:
      return "tracing";
  }
}

template <typename Layout>
ActivityRecord on_host(Activity activity, std::string name, const Layout& record) {
  ActivityRecord decoded = timed(activity, std::move(name), record);
  decoded.correlation = record.correlationId;
  return decoded;
}

}  // namespace

std::string kernel_name(const char* symbol) { return symbol == nullptr ? "kernel" : demangled(symbol); }

std::optional<std::string> api_name(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                    CallbackNamer name_callback) {
  const char* full_name = nullptr;
  if (name_callback(domain, id, &full_name) != CUPTI_SUCCESS || full_name == nullptr) return std::nullopt;
  std::string_view name = full_name;
  if (name.starts_with("__")) name.remove_prefix(2);
  return std::string{name.substr(0, name.find('_'))};
}

std::optional<ActivityRecord> decode(const CUpti_Activity& record, CallbackNamer name_callback) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return decode_kernel(as<CUpti_ActivityKernel9>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return decode_copy(as<CUpti_ActivityMemcpy6>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return in_stream(Activity::kDeviceCopy, "peer to peer", as<CUpti_ActivityMemcpyPtoP4>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return decode_fill(as<CUpti_ActivityMemset4>(record));
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return decode_paging(as<CUpti_ActivityUnifiedMemoryCounter3>(record));
    case CUPTI_ACTIVITY_KIND_RUNTIME: {
      const auto& call = as<CUpti_ActivityAPI>(record);
      const std::optional<std::string> name = api_name(CUPTI_CB_DOMAIN_RUNTIME_API, call.cbid, name_callback);
      return on_host(Activity::kApiCall, name.value_or("runtime call " + std::to_string(call.cbid)), call);
    }
    case CUPTI_ACTIVITY_KIND_OVERHEAD: {
      const auto& overhead = as<CUpti_ActivityOverhead3>(record);
      ActivityRecord decoded = on_host(Activity::kOverhead, overhead_name(overhead.overheadKind), overhead);
      if (overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD)
        decoded.thread = std::uint32_t{overhead.objectId.pt.threadId};
      return decoded;
    }
    default:
      return std::nullopt;
  }
}

void release(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_OVERHEAD)
    std::free(as<CUpti_ActivityOverhead3>(record).overheadData);
}

}  // namespace gtune
