#include <cmath>
#include <limits>

#include "kernels/reduce/family.hpp"
#include "kernels/reduce/from_records.hpp"

namespace gtune::reduce {
namespace {

using Wide = long double;

bool is_below(Wide a, Wide b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); }

Wide combine(Op op, Wide a, Wide b) {
  if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<Wide>::quiet_NaN();
  if (op == Op::kSum) return a + b;
  return is_below(a, b) == (op == Op::kMin) ? a : b;
}

template <class Read>
Wide fold(Op op, std::int64_t first, std::int64_t end, const Read& read) {
  Wide total = op == Op::kSum ? 0 : read(first);
  for (std::int64_t i = first; i < end; ++i) total = combine(op, total, read(i));
  return total;
}

}  // namespace

void reference(const Workload& workload, const std::byte* in, std::byte* out, std::int64_t images) {
  // Images are split into runs, so that threads can share one huge image.
  constexpr std::int64_t kRun = 1 << 16;
  const Problem problem = problem_of(workload);
  const std::int64_t runs = divide_up(problem.length, kRun);
  std::vector<Wide> totals(static_cast<std::size_t>(images * runs));
#pragma omp parallel for
  for (std::int64_t run = 0; run < images * runs; ++run) {
    const std::int64_t first = run % runs * kRun;
    const std::byte* image = in + run / runs * image_bytes(problem);
    totals[run] = fold(problem.op, first, std::min(first + kRun, problem.length),
                       [&](std::int64_t i) -> Wide { return element_at(image, workload.precision, i); });
  }
  const ElementType type = result_type(workload);
  for (std::int64_t image = 0; image < images; ++image) {
    const Wide total =
        fold(problem.op, image * runs, (image + 1) * runs, [&](std::int64_t i) { return totals[i]; });
    set_element(out, type, image, static_cast<double>(total));
  }
}

}  // namespace gtune::reduce
