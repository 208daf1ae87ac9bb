// What `gtune compare` prints.
#pragma once

#include <array>

#include "profiler/analysis/comparison/comparison.hpp"

namespace gtune {

/// What A or B stands for.
struct ComparedSide {
  std::string title;  ///< "run 3 on NVIDIA H100", or a device's or a file's name.
  std::optional<RunId> run;
  std::vector<std::string> notes;
  std::vector<Winner> winners;
  std::optional<std::string> data;  ///< The flags that chose what a sweep timed on. A file does not tell.
  std::optional<Split> steady;      ///< For a profile alone, as is the next.
  std::vector<EventGroup> events;
};
using ComparedSides = std::array<ComparedSide, 2>;

std::string comparison_text(const ComparedSides& sides, const WinnerComparison& comparison);
std::string comparison_text(const ComparedSides& sides, const EventComparison& comparison);
std::string comparison_json(const ComparedSides& sides, const WinnerComparison& comparison);
std::string comparison_json(const ComparedSides& sides, const EventComparison& comparison);

}  // namespace gtune
