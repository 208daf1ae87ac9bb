#include "profiler/capture/survey/downloads.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

#include "profiler/capture/ask_driver.hpp"
#include "profiler/capture/launches/recorded_launch.hpp"

namespace gtune {
namespace {

/// The driver gives no type to pageable memory.
bool is_on_host(CUdeviceptr address) {
  unsigned type = 0;
  return !ask_driver("cuPointerGetAttribute", static_cast<void*>(&type), CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                     address) ||
         type == CU_MEMORYTYPE_HOST;
}

bool is_on_host(CUmemorytype type, CUdeviceptr address) {
  return type == CU_MEMORYTYPE_HOST || (type == CU_MEMORYTYPE_UNIFIED && is_on_host(address));
}

/// The default stream of a thread is not always the same, so this waits for all of them.
bool wait_for(CUstream stream) {
  return stream == nullptr ? ask_driver("cuCtxSynchronize") : ask_driver("cuStreamSynchronize", stream);
}

template <class Parameters>
const Parameters& as(const void* parameters) {
  return *static_cast<const Parameters*>(parameters);
}

std::string_view bytes_at(const void* start, std::size_t count) {
  return {static_cast<const char*>(start), count};
}

}  // namespace

// The calls for the per-thread default stream have the plain ones' parameters, and an asynchronous call's
// begin with those of the blocking one.
void Downloads::add_copy(CUpti_CallbackId call, const void* parameters) {
  switch (call) {
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2_ptsz:
      wait_for(as<cuMemcpyDtoHAsync_v2_params>(parameters).hStream);
      [[fallthrough]];
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2_ptds: {
      const auto& copy = as<cuMemcpyDtoH_v2_params>(parameters);
      return add(bytes_at(copy.dstHost, copy.ByteCount));
    }
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy_ptds:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpyAsync:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpyAsync_ptsz: {
      const auto& copy = as<cuMemcpy_params>(parameters);
      if (!is_on_host(copy.dst) || is_on_host(copy.src)) return;
      wait_for(nullptr);
      return add(bytes_at(reinterpret_cast<const void*>(copy.dst), copy.ByteCount));
    }
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy2D_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy2D_v2_ptds:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy2DUnaligned_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy2DUnaligned_v2_ptds:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy2DAsync_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy2DAsync_v2_ptsz:
      return add_rows(*as<cuMemcpy2D_v2_params>(parameters).pCopy, 1, 0, 0);
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy3D_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy3D_v2_ptds:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy3DAsync_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemcpy3DAsync_v2_ptsz: {
      const CUDA_MEMCPY3D& copy = *as<cuMemcpy3D_v2_params>(parameters).pCopy;
      return add_rows(copy, copy.Depth, copy.dstHeight, copy.dstZ);
    }
    default:
      return;
  }
}

/// The padding between rows is left out, since the copy does not write it.
template <class Copy>
void Downloads::add_rows(const Copy& copy, std::size_t depth, std::size_t rows_in_slice,
                         std::size_t first_slice) {
  if (!is_on_host(copy.dstMemoryType, copy.dstDevice) || is_on_host(copy.srcMemoryType, copy.srcDevice))
    return;
  wait_for(nullptr);
  const auto* const start = copy.dstMemoryType == CU_MEMORYTYPE_HOST
                                ? static_cast<const char*>(copy.dstHost)
                                : reinterpret_cast<const char*>(copy.dstDevice);
  std::string rows;
  for (std::size_t slice = first_slice; slice < first_slice + depth; ++slice) {
    for (std::size_t row = copy.dstY; row < copy.dstY + copy.Height; ++row)
      rows.append(start + (slice * rows_in_slice + row) * copy.dstPitch + copy.dstXInBytes,
                  copy.WidthInBytes);
  }
  add(rows);
}

void Downloads::release(CUdeviceptr address) {
  if (const auto shared = shared_.extract(address)) add_shared(shared.key(), shared.mapped());
}

void Downloads::release_all() {
  while (!shared_.empty()) release(shared_.begin()->first);
}

void Downloads::on_kernels_ended() {
  if (!std::has_single_bit(++waits_)) return;
  for (const auto& [address, bytes] : shared_) add_shared(address, bytes);
}

/// A copy leaves managed pages where they are, which a read by the host would not.
void Downloads::add_shared(CUdeviceptr address, std::size_t bytes) {
  std::string contents(bytes, '\0');
  if (wait_for(nullptr) &&
      ask_driver("cuMemcpy", reinterpret_cast<CUdeviceptr>(contents.data()), address, bytes))
    add(contents);
}

void Downloads::add(std::string_view bytes) {
  const Download& download =
      all_.emplace_back(Download{std::to_string(XXH3_64bits(bytes.data(), bytes.size())), std::ssize(bytes)});
  // A file takes at least a page.
  constexpr std::int64_t kLeastFileBytes = 4096;
  if (download.bytes > room_bytes_ || !saved_.insert(download.hash).second) return;
  room_bytes_ -= std::max(download.bytes, kLeastFileBytes);
  write_private_file(folder_.file_of(download), bytes);
}

}  // namespace gtune
