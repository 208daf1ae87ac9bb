#pragma once

#include <cstdint>

namespace gtune {

class Connection;

struct Merged {
  /// The number of trials in the source. The count of failed trials is also for the source.
  std::int64_t trials = 0;
  std::int64_t failed = 0;
  std::int64_t added = 0;
};

/// Adds every row that `target` lacks. Merging the same files again, or in another order, gives the same
/// trials and winners, but specs with the same name are numbered in order of arrival. The caller holds both
/// transactions.
Merged merge_rows(Connection& source, Connection& target);

}  // namespace gtune
