#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "db/records/kernel_code.hpp"
#include "profiler/capture/code/line_table.hpp"
#include "profiler/capture/code/machine_code.hpp"

namespace gtune {

/// A cubin's machine code with the source lines that it was compiled from.
class AnnotatedCubin {
 public:
  /// The cubin must outlive this.
  explicit AnnotatedCubin(std::string_view cubin);

  [[nodiscard]] const std::vector<CubinSymbol>& functions() const { return code_.functions(); }

  /// The code of the kernel with this symbol. Other functions are added if they have samples, since the
  /// kernel must then have called them.
  [[nodiscard]] KernelCode code_of(std::string_view symbol, const std::vector<PcSamples>& samples = {}) const;

 private:
  [[nodiscard]] InlinedLine line_of(const CubinSymbol& function, std::size_t instruction) const;

  std::string_view cubin_;
  MachineCode code_;
  std::map<std::uint64_t, InlinedLine> lines_;  ///< By the offset in the cubin from which each holds.
};

}  // namespace gtune
