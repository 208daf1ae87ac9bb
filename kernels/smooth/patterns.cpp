#include "kernels/smooth/patterns.hpp"

#include <limits>

namespace gtune::smooth {
namespace {

struct Range {
  double smallest_normal;
  double largest;
};

template <class Real>
constexpr Range kRangeOf{std::numeric_limits<Real>::min(), std::numeric_limits<Real>::max()};

Range range_of(ElementType precision) {
  if (precision == ElementType::kF16) return {0x1p-14, 65504};
  return precision == ElementType::kF32 ? kRangeOf<float> : kRangeOf<double>;
}

/// A quarter of these are subnormal.
double tiny(const Range& range, double unit) { return 4 * range.smallest_normal * unit; }

/// `patch` chooses what an area of the image holds, and `unit` is a random number for the pixel.
double pixel_in(std::int64_t patch, const Range& range, double unit) {
  constexpr double kShareOfSpikes = 0.001;
  switch (patch % 7) {
    case 0:
      return range.largest * (0.5 + unit / 2);
    case 1:
      return tiny(range, unit);
    case 2:
      return unit < kShareOfSpikes ? -range.largest : unit;
    case 3:
      return range.largest * (2 * unit - 1);
    case 4:
      return range.largest;
    default:
      return unit;
  }
}

/// `value(patch, unit)` gives each pixel. A patch is wider than any pass reaches from both of its sides.
template <class Value>
Pattern in_patches(std::string name, std::int64_t width, Value value) {
  return {std::move(name), [=](const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
            constexpr std::int64_t kPatchSide = 45;
            Bytes data(spec.bytes() * items);
#pragma omp parallel for
            for (std::int64_t row = 0; row < spec.elements() / width * items; ++row) {
              for (std::int64_t x = 0; x < width; ++x) {
                const std::int64_t i = row * width + x;
                set_element(data.data(), spec.type, i,
                            value(row / kPatchSide * 2 + x / kPatchSide, random_unit(seed, i)));
              }
            }
            return data;
          }};
}

}  // namespace

std::vector<Pattern> patterns_for(const Workload& workload) {
  if (workload.precision == ElementType::kU8) return {random_pattern()};
  const Range range = range_of(workload.precision);
  std::vector patterns{
      in_patches("pixels of all magnitudes", workload.size.width(),
                 [=](std::int64_t patch, double unit) { return pixel_in(patch, range, unit); })};
  // f16 is exact. The others' tolerance follows the largest pixel, which would hide the loss of tiny ones.
  if (workload.precision != ElementType::kF16) {
    patterns.push_back(in_patches("tiny pixels", workload.size.width(),
                                  [=](std::int64_t /*patch*/, double unit) { return tiny(range, unit); }));
  }
  patterns.push_back(random_pattern());
  return patterns;
}

}  // namespace gtune::smooth
