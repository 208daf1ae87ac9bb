// The two sides of a comparison, as they are read from a database.
#pragma once

#include <array>

#include "db/store.hpp"
#include "profiler/analysis/comparison/comparison.hpp"

namespace gtune {

/// What A or B stands for.
struct ComparedSide {
  std::string title;  ///< "run 3 on NVIDIA H100", or a device's or a file's name.
  std::optional<RunId> run;
  std::vector<std::string> notes;
  std::vector<Winner> winners;
  std::optional<std::string> data;      ///< The flags that chose what a sweep timed on. A file does not tell.
  std::optional<TimeBreakdown> steady;  ///< Only a profile has this and `events`.
  std::vector<EventGroup> events;
};
using ComparedSides = std::array<ComparedSide, 2>;

ComparedSide side_of_run(const Store& store, const StoredRun& run);

/// One name may stand for several models, as when a CPU was tuned with fewer threads.
std::string device_title(const DeviceInfo& device);

/// Notes on the sides, and on the rows, if the two were timed on other data.
WinnerComparison compare_winners_of(ComparedSides& sides);

}  // namespace gtune
