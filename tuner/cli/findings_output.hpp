// Findings as `explain` and `profile` print them.
#pragma once

#include <string>

#include "db/records/finding.hpp"
#include "db/records/json.hpp"
#include "tuner/cli/flags.hpp"

namespace gtune {

/// How many findings --top and --all ask for. Throws InputError.
std::size_t findings_wanted(const Flags& flags);

/// The first `most` findings, how many more there are, and what could not be judged.
std::string findings_text(const Explanation& explanation, std::size_t most);

/// An object with `split`, `findings`, `more_findings` and `unjudged`.
Json explanation_json(const Explanation& explanation, std::size_t most);

}  // namespace gtune
