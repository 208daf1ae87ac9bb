// The exports that are folders of sources, with what builds them.
#pragma once

#include "db/records/run.hpp"
#include "kernels/family.hpp"
#include "tuner/export/folder.hpp"

namespace gtune {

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
