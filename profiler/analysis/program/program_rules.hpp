// The rules that look across a program's kernels, and the advice that only a program can take.
#pragma once

#include <string_view>

#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/program/program_findings.hpp"

namespace gtune {

[[nodiscard]] bool is_softmax_kernel(std::string_view name);
/// Whether a kernel's signature marks this parameter as a pointer to const.
[[nodiscard]] bool is_input_parameter(const std::vector<std::string>& parameters, std::size_t index);

Verdict judge_fusion(const CallFacts& facts, const Windows& steady);
Verdict judge_attention(const CallFacts& facts, const Windows& steady);
/// `launch-bound`, if one larger grid could replace most of the launches.
Verdict judge_batching(const CallFacts& facts, const Windows& steady);
Verdict judge_default_stream(const CallFacts& facts, const Windows& steady, const CounterReport* counters);

/// Puts the advice in the terms of the framework at the finding's place, or adds the command with which gtune
/// can try it. `program` is quoted for a shell.
void adapt_advice(const Trace& trace, std::string_view program, Finding& finding);

struct JudgedKernels {
  double at_limit_us = 0;
  double library_us = 0;
};

/// Judges the kernels that take the most of the steady state, and scales each finding from one launch to the
/// program. `analysis` must already have its steady time breakdown.
JudgedKernels add_kernel_findings(const CallFacts& facts, const Windows& steady,
                                  const std::vector<Peaks>& peaks, const CounterReport* counters,
                                  ProgramAnalysis& analysis);

}  // namespace gtune
