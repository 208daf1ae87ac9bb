#include "histogram_tuned.h"
#include "tests/export/bridge.hpp"
#include "tests/export/histogram/plan.hpp"

namespace exported {

std::unique_ptr<AnyPlan> make_histogram_plan(int width, int height, std::int64_t batch, Content content) {
  namespace histogram = gtune::histogram;
  return bridge<unsigned char, unsigned>(histogram::Plan{width, height, batch, content}, histogram::kWinners);
}

}  // namespace exported
