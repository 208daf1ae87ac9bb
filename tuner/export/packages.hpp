// The exports that are folders of sources, with what builds them.
#pragma once

#include "db/records/run.hpp"
#include "kernels/family.hpp"
#include "tuner/export/folder.hpp"

namespace gtune {

/// Both throw InputError for a family that has no C calls.
Folder library_folder(const Family& family, const std::vector<Winner>& winners);
/// Several families can be written into one.
Folder mex_folder(const Family& family, const std::vector<Winner>& winners);

/// What MATLAB would call for that was not tuned on a GPU.
std::vector<std::string> gaps_for_matlab(const std::vector<Winner>& winners);

}  // namespace gtune
