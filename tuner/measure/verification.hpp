// The data of a checked run, the poison around it, and the verdict on its results.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "db/records/trial.hpp"
#include "kernels/dataset.hpp"
#include "kernels/probes/probes.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// The number of distinct items in a batch. It is odd, so that the repetition does not hide a chunk or stream
/// that processes the wrong items.
std::int64_t distinct_items(const Signature& signature, std::int64_t batch);

enum class Answers : std::uint8_t { kWith, kWithout };

/// Keeps the datasets of the latest set-up: the family's patterns, then the user's data if there is any. A
/// result must be correct on all datasets, and is timed on the last one.
class Datasets {
 public:
  /// Returns whether the datasets changed.
  bool update(const Family& family, const Setup& setup, std::span<const std::byte> input, Answers answers);
  /// Creates only the inputs, because the expected outputs of a user's kernel are computed on the GPU.
  void update(const TestPlan& plan, std::uint64_t seed);
  [[nodiscard]] const std::vector<Dataset>& all() const { return datasets_; }

 private:
  std::string made_for_;
  std::vector<Dataset> datasets_;
};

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
