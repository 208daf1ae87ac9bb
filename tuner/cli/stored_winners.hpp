// The results that `best` and `export` read.
#pragma once

#include "db/records/run.hpp"
#include "tuner/cli/invocation.hpp"

namespace gtune {

/// Having no results yet is no mistake, but naming a file that is not there is one.
bool nothing_stored_yet(const Invocation& invocation);

/// Of every --db. Where two have a winner for the same card and workload, the later one's stands.
std::vector<Winner> stored_winners(const Invocation& invocation);

bool is_of_other_source(const Family& family, const Winner& winner);
void warn_of_changed_source(const Family& family, const std::vector<Winner>& winners);

}  // namespace gtune
