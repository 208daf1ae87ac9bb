#pragma once

#include <string>
#include <vector>

#include "db/records/trial.hpp"

namespace gtune {

/// Without the pipeline's values: memory, chunk, streams, graph, copy_threads and pieces.
Config kernel_part(Config config);

/// Whether its steps hand their results to each other through the host.
bool makes_round_trips(const Trial& trial);

bool same_kernel(const Trial& a, const Trial& b);
bool same_transfer(const Trial& a, const Trial& b);

struct ConfigDifference {
  std::string name;
  std::string from;  ///< Either is empty where a trial has no such parameter.
  std::string to;
};

/// The differences in workload and configuration. `chunk` is ignored if it is the whole batch in both trials.
std::vector<ConfigDifference> differences(const Trial& from, const Trial& to);

/// What turns one trial into the other: "memory=pinned streams=2".
std::string changes(const Trial& from, const Trial& to);

}  // namespace gtune
