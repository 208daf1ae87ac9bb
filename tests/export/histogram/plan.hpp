#pragma once

#include "tests/export/any_plan.hpp"

// The exported header has its own copy of the definition.
namespace gtune::histogram {
enum class Content : std::uint8_t;
}

namespace exported {

using gtune::histogram::Content;

std::unique_ptr<AnyPlan> make_histogram_plan(int width, int height, std::int64_t batch, Content content);

}  // namespace exported
