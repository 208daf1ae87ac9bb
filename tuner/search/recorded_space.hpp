// The results of other tuners, as a space whose times are known.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "db/records/json.hpp"
#include "db/records/trial.hpp"
#include "tuner/search/search.hpp"

namespace gtune {

/// What another tuner optimized, which need not be time.
struct RecordedObjective {
  std::string name = "time";  ///< Of a measurement in the file.
  bool is_maximized = false;
  /// If not empty, explains why no configuration can be called the best.
  std::string doubt;

  [[nodiscard]] bool is_time() const { return name == "time" && !is_maximized; }
};

/// From --objective: "time", "min:NAME" or "max:NAME". Throws InputError.
std::optional<RecordedObjective> parse_objective(const std::optional<std::string>& text);

struct RecordedResult {
  Status status = Status::kOk;
  std::optional<double> time_us;   ///< If the status is `ok`.
  std::vector<double> samples_us;  ///< If the file keeps them.
  /// If the objective is not time: its value, negated if it is maximized, or infinity if the file lacks it.
  std::optional<double> objective_cost;

  /// Lower is better. Absent if the configuration cannot win.
  [[nodiscard]] std::optional<double> cost() const {
    if (!time_us || objective_cost == HUGE_VAL) return std::nullopt;
    return objective_cost.value_or(*time_us);
  }
};

struct RecordedSpace {
  std::string device;  ///< `device` and `kernel` are empty if the file does not give them.
  std::string kernel;
  /// If a configuration is listed twice, the first entry is kept, unless the second is a wrong result or a
  /// crash.
  std::map<Config, RecordedResult> points;
  std::string format;
  std::vector<std::int64_t> problem_size;
  Values settings;  ///< What else the file says of the workload.
  RecordedObjective objective;
};

/// Recognises gtune's T4 files: only gtune gives each result a device and a batch, and no time other than its
/// runtimes.
bool is_t4_from_gtune(const Json& file);

/// Reads a Kernel Tuner cache (even from an interrupted sweep), T4 results or KTT results, gzipped or not. A
/// T4 file from gtune gives one space for each device and workload. `objective` overrides the file's
/// objective. Throws InputError.
std::vector<RecordedSpace> read_recorded_spaces(const std::filesystem::path& file,
                                                const std::optional<RecordedObjective>& objective = {});

/// Like `read_recorded_spaces`, for a file that must hold exactly one space.
RecordedSpace read_recorded_space(const std::filesystem::path& file,
                                  const std::optional<RecordedObjective>& objective = {});

using RecordedPoint = std::map<Config, RecordedResult>::value_type;

/// Returns the points that a search proposes, in order. The search sees only the times of these points.
std::vector<const RecordedPoint*> replay(const RecordedSpace& space, const SearchPlan& plan);

/// By the space's objective. Null if none passed.
const RecordedPoint* best_of(std::span<const RecordedPoint* const> points);
const RecordedPoint* optimum_of(const RecordedSpace& space);

}  // namespace gtune
