// Sets memory up for a checked run, and judges what it leaves.
#pragma once

#include <span>

#include "db/records/trial.hpp"
#include "kernels/dataset.hpp"
#include "kernels/probes/probes.hpp"

namespace gtune {

/// Fills `to` with `pattern` over and over.
void fill_repeating(std::span<std::byte> to, std::span<const std::byte> pattern);

/// What unwritten output reads as: NaN for floats.
constexpr std::byte kPoison{0xff};
/// A maximum passes a NaN by, so a read past an input also meets this, which is huge in every type.
constexpr std::byte kLargePoison{0x7b};
/// This much on either side of a buffer is poisoned, and must stay so.
constexpr std::size_t kGuardBytes = 4096;

void poison(std::span<std::byte> memory);
bool is_poison(std::span<const std::byte> memory);

/// The error of a result that is infinite or NaN where the f64 reference is not.
constexpr double kOverflowError = 1e30;

/// Adds one output's comparison to a measurement: its error, and `wrong-result` if it does not match.
void judge(const Dataset& dataset, const BufferSpec& buffer, std::int64_t items,
           const probes::Comparison& comparison, Measurement& measurement);
/// Keeps the largest.
void note_error(double error, Measurement& measurement);
void mark_wrong(std::string reason, Measurement& measurement, FailureCause cause = FailureCause::kOther);

}  // namespace gtune
