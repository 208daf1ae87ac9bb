// An export of many files.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace gtune {

struct Folder {
  std::string kind;  ///< An export replaces only files that one of the same kind has written.
  std::map<std::string, std::string> files;
};

/// Leaves the files that would not change untouched. Throws InputError, before it writes anything, if it
/// would replace a file of the user's.
void write_folder(const std::filesystem::path& place, const Folder& folder);

}  // namespace gtune
