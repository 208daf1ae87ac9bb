#include "tuner/measure/verification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace gtune {
namespace {

constexpr std::size_t kThreadBytes = 256U << 10U;

}  // namespace

void fill_repeating(std::span<std::byte> to, std::span<const std::byte> pattern) {
#pragma omp parallel for
  for (std::size_t slice = 0; slice < to.size(); slice += kThreadBytes) {
    const std::size_t end = std::min(slice + kThreadBytes, to.size());
    for (std::size_t at = slice; at < end;) {
      const std::size_t count = std::min(end - at, pattern.size() - at % pattern.size());
      std::memcpy(&to[at], &pattern[at % pattern.size()], count);
      at += count;
    }
  }
}

void poison(std::span<std::byte> memory) {
#pragma omp parallel for if (memory.size() > 4 * kThreadBytes)
  for (std::size_t at = 0; at < memory.size(); at += kThreadBytes) {
    std::memset(&memory[at], static_cast<int>(kPoison), std::min(kThreadBytes, memory.size() - at));
  }
}

bool is_poison(std::span<const std::byte> memory) {
  return std::ranges::all_of(memory, [](std::byte byte) { return byte == kPoison; });
}

void mark_wrong(std::string reason, Measurement& measurement, FailureCause cause) {
  if (measurement.status != Status::kOk) return;
  measurement.status = Status::kWrongResult;
  measurement.reason = std::move(reason);
  measurement.cause = cause;
}

void judge(const Dataset& dataset, const BufferSpec& buffer, std::int64_t items,
           const probes::Comparison& comparison, Measurement& measurement) {
  const auto difference = std::bit_cast<double>(comparison.error_bits);
  note_error(difference / dataset.full_scale, measurement);
  if (comparison.mismatches == 0) return;
  const auto last = static_cast<std::int64_t>(comparison.last_mismatch);
  mark_wrong(
      fmt::format("{} of {} elements of '{}' are more than {:.2g} from the reference, by up to {:.2g}, "
                  "the last at {} in item {} of {}",
                  comparison.mismatches, buffer.elements() * items, buffer.name, dataset.tolerance,
                  difference, last % buffer.elements(), last / buffer.elements(), dataset.name),
      measurement);
}

void note_error(double error, Measurement& measurement) {
  measurement.error = std::max(measurement.error.value_or(0), std::min(error, kOverflowError));
}

}  // namespace gtune
