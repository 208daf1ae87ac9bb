#include "profiler/analysis/roofline.hpp"

#include <algorithm>
#include <cmath>

namespace gtune {
namespace {

constexpr double kMostDrift = 1.25;

bool is_used_in_place(const Trial& trial) {
  const MemoryMode mode = memory_mode(trial.config);
  return mode == MemoryMode::kMapped || caller_memory(mode) == CallerMemory::kManaged;
}

bool is_carried(const Trial& trial, const Peaks& peaks) {
  return !is_on_gpu(trial) && !(is_used_in_place(trial) && shares_memory(peaks));
}

}  // namespace

std::string peak::arithmetic(ElementType precision) {
  return "multiply_add_" + std::string{name(precision == ElementType::kU8 ? ElementType::kF16 : precision)} +
         "_gops";
}

std::string peak::copy(bool up, bool pageable, std::size_t bytes) {
  return std::string{up ? "upload_" : "download_"} + (pageable ? "pageable_" : "pinned_") +
         std::to_string(bytes) + "_bytes_us";
}

std::optional<double> copy_time_us(bool up, bool pageable, double bytes, const Peaks& peaks) {
  double smaller_bytes = 0;
  double smaller_us = 0;
  for (const std::size_t size : peak::kCopyBytes) {
    const auto measured = peaks.find(peak::copy(up, pageable, size));
    if (measured == peaks.end()) return std::nullopt;
    const auto size_bytes = static_cast<double>(size);
    if (bytes <= size_bytes) {
      if (smaller_bytes == 0) return measured->second;
      return std::lerp(smaller_us, measured->second, (bytes - smaller_bytes) / (size_bytes - smaller_bytes));
    }
    smaller_bytes = size_bytes;
    smaller_us = measured->second;
  }
  return smaller_us * bytes / smaller_bytes;
}

void raise_to_what_was_reached(Peaks& peaks, const Trial& trial) {
  if (trial.result.status != Status::kOk || !is_carried(trial, peaks)) return;
  const auto raise = [&](const char* rate, std::int64_t bytes) {
    const auto found = peaks.find(rate);
    if (found == peaks.end()) return;
    const double reached = static_cast<double>(bytes) / trial.result.timing.median_us / 1e3;
    if (!is_used_in_place(trial) || reached < kMostDrift * found->second)
      found->second = std::max(found->second, reached);
  };
  raise(peak::kUpload, trial.work.input_bytes);
  raise(peak::kDownload, trial.work.output_bytes);
  raise(peak::kBothWays, trial.work.input_bytes + trial.work.output_bytes);
}

std::optional<RooflineBound> roofline_bound_of(const Trial& trial, const DeviceInfo& device,
                                               const Peaks& peaks) {
  std::optional<RooflineBound> roofline;
  // Its least work is not known.
  if (is_whole_program(trial.workload)) return roofline;
  const auto bound = [&](const char* resource, const std::string& rate, double amount) {
    const std::optional<double> time_us = time_at_peak_us(amount, rate, peaks);
    if (time_us && (!roofline || *time_us > roofline->time_us)) roofline = {*time_us, resource};
  };
  const auto in = static_cast<double>(trial.work.input_bytes);
  const auto out = static_cast<double>(trial.work.output_bytes);
  bound("arithmetic", peak::arithmetic(trial.workload.precision), static_cast<double>(trial.work.operations));
  if (is_carried(trial, peaks)) {
    bound(carrier_of(peaks), peak::kUpload, in);
    bound(carrier_of(peaks), peak::kDownload, out);
    bound(carrier_of(peaks), peak::kBothWays, in + out);
    return roofline;
  }
  // At best L2 keeps as much of a chunk as it can hold from one call to the next.
  const double chunk_bytes = (in + out) *
                             static_cast<double>(integer_or(trial.config, "chunk", trial.workload.batch)) /
                             static_cast<double>(trial.workload.batch);
  const double kept = std::min(1.0, static_cast<double>(device.l2_bytes) / chunk_bytes);
  bound("L2", peak::kL2, in + out);
  // Cold, a chunk's input must still come from memory; its output may wait in L2.
  // Reading alone is faster than copying, so work that writes little is held to that.
  const bool only_reads = out < in / 2 && peaks.contains(peak::kRead);
  bound("memory", only_reads ? peak::kRead : peak::kMemory,
        std::max((in + out) * (1 - kept), trial.cache == Cache::kCold ? in * chunk_bytes / (in + out) : 0));
  return roofline;
}

std::optional<RooflineBound> roofline_bound(const Trial& trial, const DeviceInfo& device,
                                            const Peaks& peaks) {
  std::optional<RooflineBound> least = roofline_bound_of(trial, device, peaks);
  if (!least || is_far_below(*least, median_of(trial))) return std::nullopt;
  const std::int64_t batch = trial.workload.batch;
  const std::int64_t item_bytes = (trial.work.input_bytes + trial.work.output_bytes) / batch;
  if (item_bytes * integer_or(trial.config, "chunk", batch) <= device.l2_bytes) return least;
  DeviceInfo streaming = device;
  streaming.l2_bytes = 0;
  return roofline_bound_of(trial, streaming, peaks);
}

}  // namespace gtune
