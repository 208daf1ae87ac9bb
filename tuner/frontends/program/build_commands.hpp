// How a user's program is built, and which CUDA sources that compiles.
#pragma once

#include "tuner/frontends/spec/draft/draft_program.hpp"

namespace gtune::program {

/// A shell command that rebuilds `program`. Without a database, it looks for a build in the program's folder
/// and in the current one. Throws InputError.
std::string find_build_command(const std::optional<std::filesystem::path>& compile_commands,
                               const std::filesystem::path& program);

/// The variables under which each run of nvcc is logged in this folder.
std::vector<std::string> environment_that_logs_nvcc(const std::filesystem::path& log);

/// The CUDA sources that the logged runs compiled, with their flags. Throws InputError.
std::vector<spec::SourceToParse> sources_in_log(const std::filesystem::path& log);

}  // namespace gtune::program
