#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/runtime/backend.hpp"

namespace gtune::runtime {

enum class Mode : std::uint8_t { kDevice, kPageable, kStaged, kPinned, kMapped, kManaged, kPrefetched };

/// How a batch reaches the kernels.
struct Transfer {
  Mode mode = Mode::kDevice;
  std::int64_t chunk = 1;  ///< Items handled at a time.
  int streams = 1;         ///< Chunks in flight.
  bool graph = false;
  int threads = 1;  ///< The host threads that stage the copies.
  /// Staging splits a chunk into this many pieces, so that PCIe transfers start before the threads finish.
  int pieces = 1;
};

constexpr bool copies(Mode mode) {
  return mode == Mode::kPageable || mode == Mode::kStaged || mode == Mode::kPinned;
}

inline std::size_t caller_bytes_per_item(const Job& job) {
  std::size_t bytes = std::accumulate(job.input_bytes.begin(), job.input_bytes.end(), std::size_t{0}) +
                      std::accumulate(job.output_bytes.begin(), job.output_bytes.end(), std::size_t{0});
  for (const InPlace& pair : job.in_place) bytes -= job.input_bytes[pair.input];
  return bytes;
}

/// The GPU memory that a call on `items` occupies. Data that the caller keeps on the GPU counts too.
inline std::size_t gpu_bytes(const Job& job, const Transfer& transfer, std::int64_t items) {
  const auto in_flight = static_cast<std::size_t>(transfer.chunk * transfer.streams);
  std::size_t resident = in_flight;
  if (transfer.mode == Mode::kMapped) resident = 0;
  if (transfer.mode == Mode::kManaged || transfer.mode == Mode::kPrefetched)
    resident = static_cast<std::size_t>(items);
  return resident * caller_bytes_per_item(job) + in_flight * job.scratch_bytes +
         static_cast<std::size_t>(transfer.streams) * job.kept_bytes;
}

}  // namespace gtune::runtime
