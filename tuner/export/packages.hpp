// The exports that are folders of sources, with what builds them.
#pragma once

#include <filesystem>

#include "db/records/run.hpp"
#include "kernels/family.hpp"

namespace gtune {

struct Folder {
  std::string kind;  ///< An export replaces only files that one of the same kind has written.
  std::map<std::string, std::string> files;
};

/// Leaves untouched the files that would not change, and those that only the user has changed since the last
/// export. Throws InputError, before it writes anything, if it would replace a file or an edit of the user's.
/// Returns sentences that tell the user what was kept.
[[nodiscard]] std::vector<std::string> write_folder(const std::filesystem::path& place, const Folder& folder);

/// What is known of a family's configurations.
struct TuningResults {
  std::vector<Winner> winners;    ///< With none, the export holds the default configuration.
  std::vector<SizeCheck> checks;  ///< These add to the winners' own.
};

// All three throw InputError.
Folder library_folder(const Family& family, const TuningResults& results);
/// Several families can be written into one.
Folder mex_folder(const Family& family, const TuningResults& results);
Folder python_folder(const Family& family, const TuningResults& results);

/// What MATLAB would call for that was not tuned on a GPU.
std::vector<std::string> gaps_for_matlab(const std::vector<Winner>& winners);

}  // namespace gtune
