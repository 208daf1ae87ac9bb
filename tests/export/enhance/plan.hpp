#pragma once

#include "tests/export/any_plan.hpp"

// The exported header has its own copy of the definition.
namespace gtune::enhance {
struct Chain;
}

namespace exported {

std::unique_ptr<AnyPlan> make_enhance_plan(int width, int height, std::int64_t batch = 1);
std::unique_ptr<AnyPlan> make_enhance_plan(int width, int height, const gtune::enhance::Chain& chain,
                                           std::int64_t batch = 1);

}  // namespace exported
