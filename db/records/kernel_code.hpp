// What a kernel's machine code does, and where its warps wait.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/enum_names.hpp"

namespace gtune {

struct SourceLine {
  std::string file;  ///< Empty if it is unknown.
  int line = 0;

  [[nodiscard]] bool is_known() const { return line > 0; }
  /// As "blur.cu:42".
  [[nodiscard]] std::string text() const {
    return file.substr(file.rfind('/') + 1) + ':' + std::to_string(line);
  }
  auto operator<=>(const SourceLine&) const = default;
};

/// The kinds of instruction that findings tell apart. Loads, stores and atomics are those of global memory.
enum class Operation : std::uint8_t {
  kOther,
  kLoad,
  kStore,
  kAtomic,
  kShared,
  kSharedAtomic,
  kLocal,
  kTexture,
  kFloat,
  kDouble,
  kFloatToDouble,
  kSpecial,
  kTensor,
  kCooperation,  ///< A barrier, or an exchange within a warp.
};
constexpr auto names_of(Operation /*tag*/) {
  return names("other", "load", "store", "atomic", "shared", "shared-atomic", "local", "texture", "float",
               "double", "float-to-double", "special", "tensor", "cooperation");
}

/// How many samples of the warps' program counters had each stall reason, by CUPTI's names, such as
/// "long_scoreboard".
using StallSamples = std::map<std::string, std::int64_t>;
/// The reason of a warp that was not stalled, but issued its instruction.
inline constexpr const char* kIssued = "selected";

/// The instructions of one source line that are alike.
struct InstructionGroup {
  SourceLine source;  ///< The innermost that is not in CUDA's own headers. It needs -lineinfo.
  Operation operation = Operation::kOther;
  int bytes = 0;  ///< What a load or a store moves for each thread.
  int loop_depth = 0;
  int count = 0;
  /// A wait for a result counts for the instruction that makes the result. Empty unless it was sampled.
  StallSamples samples;
  SourceLine in_kernel;  ///< The kernel's own line, from which the function at `source` was inlined.

  bool operator==(const InstructionGroup&) const = default;
};

/// Empty if the code is unknown.
using KernelCode = std::vector<InstructionGroup>;

inline bool has_source_lines(const KernelCode& code) {
  return std::ranges::any_of(code, &SourceLine::is_known, &InstructionGroup::source);
}

/// Whether each thread only loads, computes and stores, without help from the others.
inline bool has_independent_threads(const KernelCode& code) {
  const auto has = [&](auto... operations) {
    return ((std::ranges::count(code, operations, &InstructionGroup::operation) > 0) || ...);
  };
  using enum Operation;
  return has(kStore) && !has(kAtomic, kShared, kSharedAtomic, kTexture, kTensor, kCooperation);
}

}  // namespace gtune
