// Prepares memory for a checked run, and checks the memory afterwards.
#pragma once

#include <span>

#include "db/records/trial.hpp"
#include "kernels/dataset.hpp"
#include "kernels/probes/probes.hpp"

namespace gtune {

/// Fills `to` with `pattern` over and over.
void fill_repeating(std::span<std::byte> to, std::span<const std::byte> pattern);

/// The byte that fills unwritten output. Floats read it as NaN.
constexpr std::byte kPoison{0xff};
/// A maximum ignores NaN, so reads past an input are also tested with this byte, which gives a huge value in
/// every type.
constexpr std::byte kLargePoison{0x7b};
/// This many bytes on each side of a buffer are poisoned, and must stay unchanged.
constexpr std::size_t kGuardBytes = 4096;

void poison(std::span<std::byte> memory);
bool is_poison(std::span<const std::byte> memory);

/// The error of a result that is infinite or NaN where the f64 reference is not.
constexpr double kOverflowError = 1e30;

/// Adds one output's comparison to a measurement: its error, and `wrong-result` if it does not match.
void judge(const Dataset& dataset, const BufferSpec& buffer, std::int64_t items,
           const probes::Comparison& comparison, Measurement& measurement);
/// Keeps the largest error.
void note_error(double error, Measurement& measurement);
void mark_wrong(std::string reason, Measurement& measurement, FailureCause cause = FailureCause::kOther);

}  // namespace gtune
