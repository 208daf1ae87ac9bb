// Stores other tuners' results, and merges other gtune databases.
#pragma once

#include <algorithm>
#include <set>

#include "db/store.hpp"
#include "tuner/search/recorded_space.hpp"

namespace gtune {

struct ImportOptions {
  std::optional<std::string> family;  ///< Replaces the file's name for the kernel.
  std::optional<std::string> device;  ///< Replaces the file's name for the GPU.
  std::optional<RecordedObjective> objective;
  std::string command;  ///< Stored with the runs.
};

/// One workload's results from another tuner's file.
struct Import {
  std::string file;
  DeviceInfo device;
  Workload workload;
  RecordedObjective objective;
  std::vector<Trial> trials;
  std::optional<std::size_t> best_index;
  std::int64_t added = 0;

  [[nodiscard]] std::int64_t failed() const {
    return std::ranges::count_if(trials,
                                 [](const Trial& trial) { return trial.result.status != Status::kOk; });
  }
  /// Null if all failed, or if the objective is in doubt.
  [[nodiscard]] const Trial* best() const { return best_index ? &trials.at(*best_index) : nullptr; }
};

/// Another of gtune's databases.
struct Sibling {
  std::string file;
  Merged merged;
};

struct ImportReport {
  std::vector<Import> imports;
  std::vector<Sibling> siblings;
  std::set<std::string> to_finish;  ///< The commands that finish the sweeps of which only shards came.
  std::vector<Winner> winners;      ///< Those of the whole database if any was merged, else those imported.
};

/// Reads all files first, so that a bad one leaves the database as it was. Throws InputError.
ImportReport import_files(const std::vector<std::string>& files, const ImportOptions& options,
                          const std::filesystem::path& database);

}  // namespace gtune
