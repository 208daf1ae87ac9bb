// Reads the few fields of SASS instructions that findings need. NVIDIA does not document them, so the tests
// compare them with what its compiler makes of known source, for each architecture from Turing on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "db/records/kernel_code.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"

namespace gtune {

constexpr std::size_t kInstructionBytes = 16;

struct Instruction {
  Operation operation = Operation::kOther;
  std::uint8_t bytes = 0;
  std::uint8_t loop_depth = 0;
  std::uint8_t signalled = 0;  ///< A mask of the scoreboards that tell when its result is ready.
  std::uint8_t awaited = 0;
};

/// The samples of one instruction that had one stall reason.
struct PcSamples {
  std::uint64_t cubin = 0;  ///< A checksum.
  std::string function;     ///< Mangled.
  std::uint64_t offset = 0;
  std::string reason;
  std::int64_t count = 0;
};

class MachineCode {
 public:
  /// The cubin must outlive this. One for an unknown architecture has no functions.
  explicit MachineCode(std::string_view cubin);

  /// Kernels, and the functions that were not inlined.
  [[nodiscard]] const std::vector<CubinSymbol>& functions() const { return functions_; }

  [[nodiscard]] std::vector<Instruction> instructions_of(const CubinSymbol& function) const;
  /// How many of them come before the rare paths of divisions and roots, which the compiler appends.
  [[nodiscard]] std::size_t main_path_of(const CubinSymbol& function) const;
  /// For each instruction, the one whose source line it has. That is itself, unless it lies in a helper of
  /// the compiler's, such as pow. Then it is the call to the helper that lies in the most loops.
  [[nodiscard]] std::vector<std::size_t> origins_in(const CubinSymbol& function) const;

  /// The main path, without source lines.
  [[nodiscard]] KernelCode outline_of(const CubinSymbol& function) const;

 private:
  int architecture_;
  std::vector<CubinSymbol> functions_;
  std::vector<const char*> rare_paths_;              ///< Sorted.
  std::map<const char*, std::size_t> helper_bytes_;  ///< By their start.
};

}  // namespace gtune
