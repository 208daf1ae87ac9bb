#pragma once

#include "kernels/common/portable.hpp"
#include "kernels/reduce/split.hpp"
#include "kernels/runtime/pixel.hpp"

namespace gtune::reduce {

/// What to compute for each image. Images lie one after another without padding, in any shape.
struct Problem {
  ElementType pixel = ElementType::kF32;
  Op op = Op::kSum;
  std::int64_t length = 0;  ///< Pixels in an image.
};

/// Keeps a grid's dimensions and a block's share within 31 bits.
constexpr std::int64_t kMaxLength = std::int64_t{1} << 36;

constexpr std::size_t image_bytes(const Problem& problem) {
  return element_bytes(problem.pixel) * static_cast<std::size_t>(problem.length);
}

constexpr std::int64_t vector_pixels(const Problem& problem) {
  return kVectorBytes / static_cast<std::int64_t>(element_bytes(problem.pixel));
}
constexpr std::int64_t image_vectors(const Problem& problem) {
  return divide_up(problem.length, vector_pixels(problem));
}

/// Whether the order of the work can change the result.
constexpr bool order_matters(const Problem& problem) {
  return problem.op == Op::kSum && problem.pixel != ElementType::kU8;
}

/// The size of a partial total; see cuda/rules.cuh.
constexpr std::size_t state_bytes(const Problem& problem) {
  const bool counts = problem.op == Op::kSum && problem.pixel == ElementType::kU8;
  return counts || problem.pixel == ElementType::kF64 ? 8 : 4;
}

constexpr ElementType result_type(const Problem& problem) {
  if (problem.op != Op::kSum || problem.pixel == ElementType::kF64) return problem.pixel;
  return problem.pixel == ElementType::kU8 ? ElementType::kU64 : ElementType::kF32;
}
constexpr std::size_t result_bytes(const Problem& problem) { return element_bytes(result_type(problem)); }

}  // namespace gtune::reduce
