// The rules that look across a program's kernels, and the advice that only a program can take.
#pragma once

#include <string_view>

#include "profiler/analysis/call/rules.hpp"

namespace gtune {

Verdict judge_fusion(const CallFacts& facts, const Windows& steady);
Verdict judge_default_stream(const CallFacts& facts, const Windows& steady);

/// Puts the advice in the terms of the framework at the finding's place, or adds the command with which gtune
/// can try it. `program` is quoted for a shell.
void adapt_advice(const Trace& trace, std::string_view program, Finding& finding);

}  // namespace gtune
