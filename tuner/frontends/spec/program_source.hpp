// What a compiler is given for one configuration of a spec's program.
#pragma once

#include "tuner/compile/compiler.hpp"
#include "tuner/frontends/spec/build_flags.hpp"
#include "tuner/frontends/spec/kernel_file.hpp"

namespace gtune::spec {

class ProgramSource {
 public:
  /// Reads the kernel's files. Throws InputError.
  ProgramSource(const Spec& spec, const Program& program);

  [[nodiscard]] const KernelFile& file() const { return file_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& includes() const { return flags_.includes; }
  /// Of the code and the flags, wherever the files lie.
  [[nodiscard]] std::string hash() const;

  /// Whether a parameter goes into the source by its own name.
  [[nodiscard]] bool is_given(const Variable& parameter) const;
  /// Those parameters, and the spec's macros.
  [[nodiscard]] Definitions definitions(Frame frame) const;
  /// Every parameter and macro, whether or not the source reads it by that name.
  [[nodiscard]] Definitions values(const Frame& frame) const;

  /// The macro that holds one of those in the exported header.
  [[nodiscard]] std::string exported_name(const std::string& name) const;
  /// Whether a parameter goes into the source by either name, or through the header's `Tuned`.
  [[nodiscard]] bool is_compiled_in(const Variable& parameter) const;
  /// The definitions, and the exported macros that the source reads, so that it can be tuned again.
  [[nodiscard]] Definitions compiled_in(const Frame& frame) const;

  /// The parameters that it may read from the `Tuned` of its exported header.
  [[nodiscard]] Definitions read_from_header(const Frame& frame) const;

  /// All its kernels are in one module, so that they share their symbols. Each is checked against its
  /// arguments as it is compiled.
  [[nodiscard]] Source source(const Frame& frame) const;

 private:
  const Spec& spec_;
  const Program& program_;
  BuildFlags flags_;
  KernelFile file_;
};

}  // namespace gtune::spec
