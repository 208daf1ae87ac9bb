// Builds the compiler's input for one configuration of a spec's program.
#pragma once

#include "tuner/compile/compiler.hpp"
#include "tuner/frontends/spec/kernel_file.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// The compiler's flags for a spec: its own, and those of the user's build.
struct BuildFlags {
  std::string preamble;  ///< -D, -U and -include as source text, since nvcc passes its flags through a shell.
  std::vector<std::filesystem::path> includes;  ///< Absolute.
  std::vector<std::string> options;
};

/// Throws InputError unless a shell would read the option as one plain word.
void require_plain_option(const std::string& option, const std::string& origin);

/// Throws InputError.
BuildFlags build_flags(const Spec& spec, const std::filesystem::path& source);

/// The .cu files that a compile_commands.json lists, without symbolic links. Throws InputError.
std::set<std::filesystem::path> cuda_sources_of_build(const std::filesystem::path& database);

/// One run of a compiler.
struct BuildCommand {
  std::filesystem::path folder;
  std::filesystem::path file;
  std::vector<std::string> words;
};

/// Those of a compile_commands.json. Throws InputError.
std::vector<BuildCommand> commands_of_build(const std::filesystem::path& database);
/// Throws InputError.
BuildFlags flags_of_command(const BuildCommand& command);

class ProgramSource {
 public:
  /// Reads the kernel's files. Throws InputError.
  ProgramSource(const Spec& spec, const Program& program);

  [[nodiscard]] const KernelFile& file() const { return file_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& includes() const { return flags_.includes; }
  /// A hash of the code and the flags, independent of the files' locations.
  [[nodiscard]] std::string hash() const;

  /// Whether a parameter is passed to the source under its own name.
  [[nodiscard]] bool is_given(const Variable& parameter) const;
  /// The parameters for which `is_given` holds, and the spec's macros.
  [[nodiscard]] Definitions definitions(const Frame& frame) const;
  /// Every parameter and macro, whether or not the source reads it by that name.
  [[nodiscard]] Definitions values(Frame frame) const;

  /// The name of the macro that holds a parameter or macro in the exported header.
  [[nodiscard]] std::string exported_name(const std::string& name) const;
  /// Whether a parameter reaches the source under its own or its exported name, or through the header's
  /// `Tuned`.
  [[nodiscard]] bool is_compiled_in(const Variable& parameter) const;
  /// Whether a parameter is a compiler option, or the value of one.
  [[nodiscard]] bool is_in_options(const Variable& parameter) const;
  /// The options that hold a parameter, with its value in place of its name.
  [[nodiscard]] std::vector<std::string> tuned_options(const Frame& frame) const;
  /// The definitions, and the exported macros that the source reads, so that it can be tuned again.
  [[nodiscard]] Definitions compiled_in(const Frame& frame) const;

  /// The parameters that the source may read from the `Tuned` of its exported header.
  [[nodiscard]] Definitions read_from_header(const Frame& frame) const;

  /// All kernels of the program are in one module, so that they share their symbols. The compiler checks each
  /// kernel's signature against its arguments.
  [[nodiscard]] Source source(const Frame& frame) const;

 private:
  /// Empty if the option is a parameter whose value is empty.
  [[nodiscard]] std::string with_values(const std::string& option, const Frame& frame) const;

  const Spec& spec_;
  const Program& program_;
  BuildFlags flags_;
  std::set<std::string> read_by_flags_;
  KernelFile file_;
};

}  // namespace gtune::spec
