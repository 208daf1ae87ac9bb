// What another tuner optimized, which need not be time.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gtune {

struct RecordedObjective {
  std::string name = "time";  ///< Of a measurement in the file.
  bool is_maximized = false;
  /// If not empty, explains why no configuration can be called the best.
  std::string doubt;

  [[nodiscard]] bool is_time() const { return name == "time" && !is_maximized; }
};

/// Chooses from the objectives that a file lists. No format says whether to minimize or maximize, so the
/// direction is inferred from the name.
RecordedObjective objective_named(const std::vector<std::string>& names);

/// From --objective: "time", "min:NAME" or "max:NAME". Throws InputError.
std::optional<RecordedObjective> parse_objective(const std::optional<std::string>& text);

}  // namespace gtune
