#include "profiler/capture/decode.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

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
  if constexpr (requires { record.bytes; }) decoded.bytes = static_cast<std::int64_t>(record.bytes);
  return decoded;
}

/// "cudaLaunchKernel" for cudaLaunchKernel_v7000, cudaLaunchKernel_ptsz_v7000 and __cudaLaunchKernel_v13000.
std::string api_name(CUpti_CallbackId id, CallbackNamer name_callback) {
  const char* full_name = nullptr;
  if (name_callback(CUPTI_CB_DOMAIN_RUNTIME_API, id, &full_name) != CUPTI_SUCCESS || full_name == nullptr) {
    return "runtime call " + std::to_string(id);
  }
  std::string_view name = full_name;
  if (name.starts_with("__")) name.remove_prefix(2);
  return std::string{name.substr(0, name.find('_'))};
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
  const auto migration = [&](Activity direction) {
    ActivityRecord decoded = timed(direction, migration_name(counter.flags), counter);
    decoded.bytes = static_cast<std::int64_t>(counter.value);
    return decoded;
  };
  switch (counter.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      return migration(Activity::kMigrationUp);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      return migration(Activity::kMigrationDown);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
      return timed(Activity::kPageFault, "page faults", counter);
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

std::string kernel_name(const char* symbol) {
  if (symbol == nullptr) return "kernel";
  // Without this test, an extern "C" kernel named `f` would be demangled as the type `float`.
  if (!std::string_view{symbol}.starts_with("_Z")) return symbol;
  const auto release_text = [](char* text) { std::free(text); };
  const std::unique_ptr<char, decltype(release_text)> readable{
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), release_text};
  return readable ? readable.get() : symbol;
}

std::optional<ActivityRecord> decode(const CUpti_Activity& record, CallbackNamer name_callback) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& kernel = as<CUpti_ActivityKernel9>(record);
      return in_stream(Activity::kKernel, kernel_name(kernel.name), kernel);
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return decode_copy(as<CUpti_ActivityMemcpy6>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return in_stream(Activity::kDeviceCopy, "peer to peer", as<CUpti_ActivityMemcpyPtoP4>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return in_stream(Activity::kDeviceCopy, "fill", as<CUpti_ActivityMemset4>(record));
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return decode_paging(as<CUpti_ActivityUnifiedMemoryCounter3>(record));
    case CUPTI_ACTIVITY_KIND_RUNTIME: {
      const auto& call = as<CUpti_ActivityAPI>(record);
      return on_host(Activity::kApiCall, api_name(call.cbid, name_callback), call);
    }
    case CUPTI_ACTIVITY_KIND_OVERHEAD: {
      const auto& overhead = as<CUpti_ActivityOverhead3>(record);
      return on_host(Activity::kOverhead, overhead_name(overhead.overheadKind), overhead);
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
