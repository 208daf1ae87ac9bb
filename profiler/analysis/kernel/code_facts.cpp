#include "profiler/analysis/kernel/code_facts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace gtune {
namespace {

double runs_of(const InstructionGroup& group) {
  constexpr double kRoundsOfLoop = 16;
  return group.count * std::pow(kRoundsOfLoop, group.loop_depth);
}

double total_of(const StallSamples& samples) {
  double total = 0;
  for (const auto& [reason, count] : samples) total += static_cast<double>(count);
  return total;
}

}  // namespace

double executed(const KernelCode& code, const GroupFilter& counts) {
  double runs = 0;
  for (const InstructionGroup& group : code) runs += !counts || counts(group) ? runs_of(group) : 0;
  return runs;
}

double issued_share(const KernelCode& code, const GroupFilter& counts) {
  double all = 0;
  double chosen = 0;
  for (const InstructionGroup& group : code) {
    const double issued =
        group.samples.contains(kIssued) ? static_cast<double>(group.samples.at(kIssued)) : 0;
    all += issued;
    chosen += counts(group) ? issued : 0;
  }
  return all > 0 ? chosen / all : executed(code, counts) / executed(code);
}

double accessed_bytes(const KernelCode& code) {
  double bytes = 0;
  for (const InstructionGroup& group : code) bytes += runs_of(group) * group.bytes;
  return bytes;
}

bool has_loops(const KernelCode& code) {
  return std::ranges::any_of(
      code, [](const InstructionGroup& group) { return group.loop_depth > 0 && group.count > 0; });
}

SourceLine hottest_line(const KernelCode& code, const GroupFilter& counts, const char* reason) {
  std::map<SourceLine, std::array<double, 3>> lines;
  for (const InstructionGroup& group : code) {
    if (!group.source.is_known() || (counts && !counts(group))) continue;
    auto& [stalled, samples, runs] = lines[group.source];
    if (reason != nullptr && group.samples.contains(reason))
      stalled += static_cast<double>(group.samples.at(reason));
    samples += total_of(group.samples);
    runs += runs_of(group);
  }
  const auto hottest = std::ranges::max_element(lines, {}, [](const auto& line) { return line.second; });
  return hottest == lines.end() ? SourceLine{} : hottest->first;
}

std::vector<HotLine> hot_lines_of(const KernelCode& code, double least_share) {
  std::map<SourceLine, StallSamples> lines;
  double all = 0;
  for (const InstructionGroup& group : code) {
    all += total_of(group.samples);
    if (!group.source.is_known()) continue;
    for (const auto& [reason, count] : group.samples) lines[group.source][reason] += count;
  }
  std::vector<HotLine> hot;
  for (auto& [source, samples] : lines) {
    if (const double share = total_of(samples) / all; share >= least_share)
      hot.push_back({source, share, std::move(samples)});
  }
  std::ranges::stable_sort(hot, std::greater{}, &HotLine::share);
  return hot;
}

}  // namespace gtune
