#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/dataset.hpp"
#include "tuner/measure/device.hpp"
#include "tuner/spec/answers.hpp"
#include "tuner/spec/spec_family.hpp"

namespace gtune {

enum class Answers : std::uint8_t { kWith, kWithout };

/// Keeps the datasets of the latest set-up: the family's patterns, then the user's if there is any. A result
/// must be right on all of them, and is timed on the last.
class Datasets {
 public:
  /// Returns whether they changed.
  bool update(const Family& family, const Setup& setup, std::span<const std::byte> input, Answers answers);
  /// With no `run` there are no answers. Throws InputError.
  void update(const spec::SpecFamily& family, const Setup& setup, const spec::RunReference& run);
  [[nodiscard]] const std::vector<Dataset>& all() const { return datasets_; }

 private:
  std::string made_for_;
  std::vector<Dataset> datasets_;
};

/// Fills `to` with `pattern` over and over.
void fill_repeating(std::span<std::byte> to, std::span<const std::byte> pattern);

/// What unwritten output reads as: NaN for floats.
constexpr std::byte kPoison{0xff};
/// This much on either side of an output must keep its poison.
constexpr std::size_t kGuardBytes = 4096;

void poison(std::span<std::byte> memory);
bool is_poison(std::span<const std::byte> memory);

/// The error of a result that is infinite or NaN where the f64 reference is not.
constexpr double kOverflowError = 1e30;

/// Adds one output's comparison to a measurement: its error, and `wrong-result` if it does not match.
void judge(const Dataset& dataset, const BufferSpec& buffer, std::int64_t items,
           const probes::Comparison& comparison, Measurement& measurement);
void mark_wrong(std::string reason, Measurement& measurement);

}  // namespace gtune
