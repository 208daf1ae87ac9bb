#pragma once

#include "db/store.hpp"
#include "profiler/analysis/trial/trial_records.hpp"
#include "tuner/cli/invocation.hpp"

namespace gtune {

/// What `explain` reads: a database, or the little that a file of exported winners has.
class StoredResults {
 public:
  /// Throws InputError.
  explicit StoredResults(const Invocation& invocation);

  /// Null for a file of winners.
  [[nodiscard]] const Store* store() const { return store_ ? &*store_ : nullptr; }
  [[nodiscard]] const std::vector<Winner>& exported_winners() const { return exported_; }

  /// Without counters if --no-counters says so.
  [[nodiscard]] TrialRecords records_of(const DeviceTrial& subject) const;

 private:
  const Invocation& invocation_;
  std::optional<Store> store_;
  std::vector<Winner> exported_;
};

}  // namespace gtune
