#include "kernels/enhance/cpu/enhance_cpu.hpp"

#include <numeric>

namespace gtune::enhance {

Table table_of(const Curve& curve, const Counts& counts) {
  if (curve.rule == Rule::kFixed) return curve.table;
  unsigned darkest = 0;
  unsigned brightest = kBins - 1;
  while (darkest < brightest && counts[darkest] == 0) ++darkest;
  while (darkest < brightest && counts[brightest] == 0) --brightest;

  Table table{};
  if (darkest == brightest) {
    std::iota(table.begin(), table.end(), 0);
    return table;
  }
  // This is computed in f32 to match OpenCV bit for bit.
  const float scale =
      255.0F / static_cast<float>(std::accumulate(&counts[darkest] + 1, &counts[brightest] + 1, 0U));
  std::uint32_t rank = 0;
  for (unsigned level = darkest + 1; level <= brightest; ++level) {
    rank += counts[level];
    table[level] = static_cast<unsigned char>(
        curve.rule == Rule::kEqualize ? std::lrint(static_cast<float>(rank) * scale)
                                      : std::lround(255.0 * (level - darkest) / (brightest - darkest)));
  }
  return table;
}

}  // namespace gtune::enhance
