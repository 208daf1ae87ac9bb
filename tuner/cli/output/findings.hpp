// Findings as `explain` and `profile` print them.
#pragma once

#include <string>

#include "db/records/finding.hpp"
#include "db/records/json.hpp"

namespace gtune {

/// The first `most` findings, how many more there are, and what could not be judged.
std::string findings_text(const Explanation& explanation, std::size_t most);

/// An object with `split`, `findings`, `more_findings` and `unjudged`.
Json explanation_json(const Explanation& explanation, std::size_t most);

}  // namespace gtune
