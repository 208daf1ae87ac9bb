#include "profiler/capture/code/annotated_cubin.hpp"

#include <algorithm>
#include <tuple>

namespace gtune {
namespace {

/// A warp stalls at the instruction that needs a result, but the fix belongs where the result is asked for.
std::size_t cause_of_stall(const std::vector<Instruction>& code, std::size_t stalled,
                           std::string_view reason) {
  const bool is_long = reason == "long_scoreboard";
  if (!is_long && reason != "short_scoreboard") return stalled;
  for (std::size_t i = stalled; i-- > 0;) {
    const Operation operation = code[i].operation;
    const bool takes_long = operation == Operation::kLoad || operation == Operation::kStore ||
                            operation == Operation::kAtomic || operation == Operation::kLocal ||
                            operation == Operation::kTexture;
    if ((code[i].signalled & code[stalled].awaited) != 0 && takes_long == is_long) return i;
  }
  return stalled;
}

}  // namespace

AnnotatedCubin::AnnotatedCubin(std::string_view cubin)
    : cubin_{cubin}, code_{cubin}, lines_{lines_of_cubin(cubin)} {}

InlinedLine AnnotatedCubin::line_of(const CubinSymbol& function, std::size_t instruction) const {
  const auto start = static_cast<std::uint64_t>(function.contents.data() - cubin_.data());
  const auto after = lines_.upper_bound(start + instruction * kInstructionBytes);
  return after == lines_.begin() || std::prev(after)->first < start ? InlinedLine{}
                                                                    : std::prev(after)->second;
}

KernelCode AnnotatedCubin::code_of(std::string_view symbol, const std::vector<PcSamples>& samples) const {
  std::map<std::tuple<SourceLine, Operation, int, int, SourceLine>, InstructionGroup> groups;
  for (const CubinSymbol& function : functions()) {
    if (function.name != symbol && std::ranges::count(samples, function.name, &PcSamples::function) == 0)
      continue;
    const std::vector<Instruction> code = code_.instructions_of(function);
    // The line table gives a helper the function's last line.
    const std::vector<std::size_t> origins = code_.origins_in(function);
    const auto group_of = [&](std::size_t i) -> InstructionGroup& {
      const InlinedLine line = line_of(function, origins[i]);
      const InstructionGroup empty{
          line.innermost, code[i].operation, code[i].bytes, code[i].loop_depth, 0, {}, line.outermost};
      return groups
          .try_emplace({empty.source, empty.operation, empty.bytes, empty.loop_depth, empty.in_kernel}, empty)
          .first->second;
    };
    for (std::size_t i = 0, count = code_.main_path_of(function); i < count; ++i) ++group_of(i).count;
    for (const PcSamples& some : samples) {
      const std::size_t stalled = some.offset / kInstructionBytes;
      if (some.function == function.name && stalled < code.size())
        group_of(cause_of_stall(code, stalled, some.reason)).samples[some.reason] += some.count;
    }
  }
  KernelCode code;
  for (auto& [key, group] : groups) code.push_back(std::move(group));
  return code;
}

}  // namespace gtune
