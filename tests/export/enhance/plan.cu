#include "enhance_tuned.h"
#include "tests/export/bridge.hpp"
#include "tests/export/enhance/plan.hpp"

namespace exported {

namespace enhance = gtune::enhance;

std::unique_ptr<AnyPlan> make_enhance_plan(int width, int height, std::int64_t batch) {
  return bridge<unsigned char, unsigned char>(enhance::Plan{width, height, batch}, enhance::kWinners);
}

std::unique_ptr<AnyPlan> make_enhance_plan(int width, int height, const enhance::Chain& chain,
                                           std::int64_t batch) {
  return bridge<unsigned char, unsigned char>(enhance::Plan{width, height, chain, batch}, enhance::kWinners);
}

}  // namespace exported
