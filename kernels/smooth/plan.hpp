// The launcher of an exported header. The export defines `tuned` and `compiled_in`.
#pragma once

#include <type_traits>

#include "kernels/runtime/planner.hpp"
#include "kernels/smooth/enqueue.hpp"

struct __half;  // NOLINT(bugprone-reserved-identifier): cuda_fp16.h's type, without that header's cost

namespace gtune::smooth {

using runtime::Choice;
using runtime::Memory;

/// A row of the table of winners, as code.
struct Tuned {
  Problem problem;
  Tuning tuning;
  runtime::Option option;
};

inline std::vector<Tuned> tuned();
/// A template, so that a program compiles only the kernels of the pixel types that it uses.
template <class Pixel>
std::vector<runtime::CompiledIn> compiled_in();

/// How unsigned char pixels are averaged. kMatlab saturates the sum at 255, as MATLAB's uint8 does.
enum class Rounding : std::uint8_t { kNearest, kMatlab };

/// Smooths batches of row-major images of unsigned char, __half, float or double.
/// A plan belongs to the card that is current when it is made, and serves one call at a time.
template <class Pixel>
class Plan {
 public:
  Plan(int width, int height, int rounds = 10, std::int64_t batch = 1, Rounding rounding = Rounding::kNearest)
      : batch_{batch}, status_{prepare({arithmetic(rounding), width, height, rounds})} {}

  /// Whether the plan could be made. If not, every run returns this.
  [[nodiscard]] cudaError_t status() const { return status_; }

  /// Smooths one batch that is on the card. Asynchronous, and can be captured in a graph.
  cudaError_t run(const Pixel* in, Pixel* out, cudaStream_t stream = nullptr) {
    GTUNE_TRY(status_);
    return planner_->run(buffers(in, out), stream);
  }

  /// Smooths any number of images in pageable, pinned or managed memory, and waits for the result.
  cudaError_t run_host(const Pixel* in, Pixel* out, std::int64_t frames) {
    GTUNE_TRY(status_);
    return planner_->run_host(buffers(in, out), frames);
  }
  cudaError_t run_host(const Pixel* in, Pixel* out) { return run_host(in, out, batch_); }

  /// The winner that `run` uses, or that `run_host` would use for this memory and this many frames.
  [[nodiscard]] Choice choice() const { return choice(Memory::kDevice, batch_); }
  [[nodiscard]] Choice choice(Memory memory, std::int64_t frames) const {
    return status_ == cudaSuccess ? planner_->choice(memory, frames) : Choice{};
  }

 private:
  static constexpr Arithmetic arithmetic(Rounding rounding) {
    static_assert(std::is_same_v<Pixel, unsigned char> || std::is_same_v<Pixel, __half> ||
                      std::is_same_v<Pixel, float> || std::is_same_v<Pixel, double>,
                  "pixels are unsigned char, __half, float or double");
    if (std::is_same_v<Pixel, double>) return Arithmetic::kF64;
    if (std::is_same_v<Pixel, float>) return Arithmetic::kF32;
    if (std::is_same_v<Pixel, __half>) return Arithmetic::kF16;
    return rounding == Rounding::kMatlab ? Arithmetic::kMatlabU8 : Arithmetic::kU8;
  }

  static runtime::Buffers buffers(const Pixel* in, Pixel* out) {
    return {{reinterpret_cast<const std::byte*>(in)}, {reinterpret_cast<std::byte*>(out)}, nullptr};
  }

  cudaError_t prepare(const Problem& problem) {
    const auto valid_side = [](int side) { return side >= 1 && side <= kMaxSide; };
    if (!valid_side(problem.width) || !valid_side(problem.height) || problem.rounds < 0 || batch_ < 1) {
      return cudaErrorInvalidValue;
    }
    std::vector<runtime::Option> options;
    for (Tuned& row : tuned()) {
      if (row.problem.arithmetic != problem.arithmetic || !fits(problem, row.tuning)) continue;
      row.option.same_settings = row.problem.rounds == problem.rounds;
      if (!row.option.same_settings && !is_deep_enough(problem, row.tuning)) continue;
      row.option.job = job_of(problem, row.tuning);
      options.push_back(std::move(row.option));
    }
    return planner_->prepare(problem.width, problem.height, batch_, std::move(options),
                             job_of(problem, default_tuning(problem.arithmetic)), compiled_in<Pixel>());
  }

  std::unique_ptr<runtime::Planner> planner_ = std::make_unique<runtime::Planner>();
  std::int64_t batch_;
  cudaError_t status_;
};

}  // namespace gtune::smooth
