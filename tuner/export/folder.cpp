#include "tuner/export/folder.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "db/records/errors.hpp"
#include "db/records/files.hpp"

namespace gtune {

void write_folder(const std::filesystem::path& place, const Folder& folder) {
  namespace fs = std::filesystem;
  if (place.empty() || place == "-") throw InputError{"this format is a folder; name one with -o"};
  const fs::path mark = place / (".gtune-" + folder.kind);
  std::error_code error;
  std::set<std::string> ours;
  std::ifstream list{mark};
  for (std::string name; std::getline(list, name);) ours.insert(name);
  for (const auto& [name, text] : folder.files) {
    if (ours.insert(name).second && fs::exists(place / name, error)) {
      throw InputError{
          fmt::format("'{}' is there already, and is not from an export of this kind; name another folder",
                      (place / name).string())};
    }
  }
  const auto write = [&](const fs::path& file, const std::string& text) {
    fs::create_directories(file.parent_path(), error);
    if (error)
      throw InputError{
          fmt::format("cannot make the folder '{}': {}", file.parent_path().string(), error.message())};
    write_file_if_changed(file, text);
  };
  write(mark, fmt::format("{}\n", fmt::join(ours, "\n")));
  for (const auto& [name, text] : folder.files) write(place / name, text);
}

}  // namespace gtune
