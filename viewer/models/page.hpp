#pragma once

#include <cstdint>

#include "common/enum_names.hpp"

namespace gtune::viewer {

enum class Page : std::uint8_t {
  kSummary,
  kTransfers,
  kSpace,
  kRoofline,
  kTimeline,
  kScaling,
  kTrials,
  kCompare
};
constexpr auto names_of(Page /*tag*/) {
  return names("summary", "transfers", "space", "roofline", "timeline", "scaling", "trials", "compare");
}

}  // namespace gtune::viewer
