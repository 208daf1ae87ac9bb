#include "tuner/export/folder.hpp"

#include <fmt/core.h>

#include "db/files.hpp"
#include "db/records/errors.hpp"

namespace gtune {

void write_folder(const std::filesystem::path& place, const Folder& folder) {
  namespace fs = std::filesystem;
  if (place.empty() || place == "-") throw InputError{"this format is a folder; name one with -o"};
  const fs::path mark = place / (".gtune-" + folder.kind);
  std::error_code error;
  const bool is_ours = fs::exists(mark, error);
  for (const auto& [name, text] : folder.files) {
    if (!is_ours && fs::exists(place / name, error)) {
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
  write(mark, "gtune export may replace the files that it wrote here.\n");
  for (const auto& [name, text] : folder.files) write(place / name, text);
}

}  // namespace gtune
