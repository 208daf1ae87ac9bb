// Writes an export of many files, and keeps what the user has edited.
#include <fmt/format.h>

#include <fstream>
#include <set>

#include "common/files.hpp"
#include "common/hash.hpp"
#include "common/phrases.hpp"
#include "tuner/export/packages.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMaxFileBytes = 256U << 20U;
constexpr const char* kBackupFolder = "gtune-backup";

/// Each exported file's name, with the hash of what gtune last had for it. Releases up to 0.5.1 stored no
/// hashes, so theirs are empty.
using Manifest = std::map<std::string, std::string>;

/// Git may change line endings, which is no edit.
std::string hash_of(std::string text) {
  std::erase(text, '\r');
  return hash_text(text);
}

Manifest read_manifest(const fs::path& file) {
  Manifest manifest;
  std::ifstream lines{file};
  for (std::string line; std::getline(lines, line);) {
    std::erase(line, '\r');
    const std::size_t blank = line.rfind(' ');
    manifest[line.substr(0, blank)] = blank == std::string::npos ? "" : line.substr(blank + 1);
  }
  return manifest;
}

std::string manifest_text(const Manifest& manifest) {
  std::string text;
  for (const auto& [name, hash] : manifest)
    text += hash.empty() ? name + '\n' : fmt::format("{} {}\n", name, hash);
  return text;
}

void write_with_folders(const fs::path& file, const std::string& text) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error)
    throw InputError{
        fmt::format("cannot make the folder '{}': {}", file.parent_path().string(), error.message())};
  write_file_if_changed(file, text);
}

/// What an export does about the files that are in its folder already.
struct Update {
  std::set<std::string> edited;                ///< By the user alone, so they stay.
  std::map<std::string, std::string> backups;  ///< Of files of which nothing says whether they were edited.
};

Update plan_update(const fs::path& place, const Folder& folder, const Manifest& manifest) {
  Update update;
  std::vector<std::string> conflicts;
  std::error_code missing;
  for (const auto& [name, text] : folder.files) {
    if (!fs::exists(place / name, missing)) continue;
    std::string content = read_file(place / name, kMaxFileBytes);
    const std::string present = hash_of(content);
    const std::string wanted = hash_of(text);
    if (present == wanted) continue;
    const auto entry = manifest.find(name);
    if (entry == manifest.end()) {
      throw InputError{
          fmt::format("'{}' is there already, and is not from an export of this kind; name another folder",
                      (place / name).string())};
    }
    const std::string& exported = entry->second;
    if (exported.empty()) {
      std::string backup = fmt::format("{}/{}.orig", kBackupFolder, name);
      while (fs::exists(place / backup, missing)) backup += ".orig";
      update.backups[backup] = std::move(content);
    } else if (wanted == exported) {
      update.edited.insert(name);
    } else if (present != exported) {
      conflicts.push_back(name);
    }
  }
  if (conflicts.empty()) return update;
  throw InputError{fmt::format(
      "this export would discard your edits to {} in '{}', since it changes the same files; move those away, "
      "export again and redo the edits, or name another folder",
      fmt::join(conflicts, ", "), place.string())};
}

}  // namespace

std::vector<std::string> write_folder(const fs::path& place, const Folder& folder) {
  if (place.empty() || place == "-") throw InputError{"this format is a folder; name one with -o"};
  const fs::path manifest_file = place / (".gtune-" + folder.kind);
  Manifest manifest = read_manifest(manifest_file);
  const Update update = plan_update(place, folder, manifest);

  for (const auto& [name, text] : update.backups) write_with_folders(place / name, text);
  for (const auto& [name, text] : folder.files) {
    if (!update.edited.contains(name)) write_with_folders(place / name, text);
    manifest[name] = hash_of(text);
  }
  // This comes last. Otherwise the old files that an interrupted export left would pass for edits.
  write_with_folders(manifest_file, manifest_text(manifest));

  std::vector<std::string> remarks;
  if (!update.edited.empty())
    remarks.push_back(fmt::format("Kept your edits to {}.", fmt::join(update.edited, ", ")));
  if (!update.backups.empty()) {
    remarks.push_back(
        fmt::format("The gtune that wrote this folder kept no record by which to tell edits, so the {} that "
                    "changed went to '{}'. If you had edited any, take the edits from there.",
                    counted(update.backups.size(), "file"), (place / kBackupFolder).string()));
  }
  return remarks;
}

}  // namespace gtune
