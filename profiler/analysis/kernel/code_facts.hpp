// What a kernel's machine code and its samples show.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "db/records/finding.hpp"
#include "db/records/kernel_code.hpp"

namespace gtune {

using GroupFilter = std::function<bool(const InstructionGroup&)>;

[[nodiscard]] inline GroupFilter any_of_kind(std::vector<Operation> operations) {
  return [operations = std::move(operations)](const InstructionGroup& group) {
    return std::ranges::count(operations, group.operation) > 0;
  };
}

[[nodiscard]] inline bool is_narrow(const InstructionGroup& group) {
  return group.bytes == 1 || group.bytes == 2;
}

/// How often a thread runs these instructions. The machine code does not show a loop's rounds, so each loop
/// is taken to have 16. Only a ratio of two counts means much, unless there are no loops.
[[nodiscard]] double executed(const KernelCode& code, const GroupFilter& counts = {});

/// Their share of the instructions that ran, by the samples if there are any.
[[nodiscard]] double issued_share(const KernelCode& code, const GroupFilter& counts);
/// The bytes that a thread loads and stores, weighted in the same way.
[[nodiscard]] double accessed_bytes(const KernelCode& code);
[[nodiscard]] bool has_loops(const KernelCode& code);

/// The line whose instructions of some kind have the most samples, or else run most often. If a
/// stall's `reason` is given, its samples count first.
[[nodiscard]] SourceLine hottest_line(const KernelCode& code, const GroupFilter& counts = {},
                                      const char* reason = nullptr);

/// The lines with at least `least_share` of the samples, with the most first.
[[nodiscard]] std::vector<HotLine> hot_lines_of(const KernelCode& code, double least_share);

}  // namespace gtune
