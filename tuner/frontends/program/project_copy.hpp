// Copies of a user's project, in which gtune edits, builds and runs.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gtune::program {

/// The most that one copy may hold.
constexpr std::int64_t kMostProjectBytes = std::int64_t{4} << 30U;
constexpr std::size_t kMostProjectFiles = 100'000;

bool is_cpp_file(const std::filesystem::path& file);

/// The files that a build may need: the current folder, the folders that CMake builds there name, and
/// whatever their build files and sources reach through "../".
class Project {
 public:
  /// `commands` may name further files. Throws InputError if the project is too large.
  Project(const std::vector<std::filesystem::path>& folders, const std::vector<std::string>& commands);

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  [[nodiscard]] bool holds(const std::filesystem::path& file) const;
  /// The programs, libraries and objects that it holds.
  [[nodiscard]] std::vector<std::filesystem::path> built_files() const;
  /// Other builds often miss that a header has changed.
  [[nodiscard]] bool is_built_by_cmake() const { return is_built_by_cmake_; }

 private:
  friend class ProjectCopy;

  void add_root(const std::filesystem::path& spelling);
  void add_entry(const std::filesystem::path& path);
  void add_neighbours(std::string_view text, const std::filesystem::path& folder, bool may_name_ancestors);
  void add_code_in(const std::filesystem::path& ancestor);

  std::map<std::string, std::filesystem::path> roots_;  ///< Each way to spell one, and its resolved path.
  std::vector<std::filesystem::path> waiting_;
  std::set<std::filesystem::path> ancestors_;
  std::set<std::filesystem::path> entries_;
  std::int64_t bytes_ = 0;
  bool is_built_by_cmake_ = false;
};

/// It keeps the project's whole paths below its own folder, so that relative paths work as before. Absolute
/// paths into the project are rewritten in links and in text files other than C++, such as CMake's.
class ProjectCopy {
 public:
  ProjectCopy(const Project& project, std::filesystem::path folder);

  /// Where a file of the project is in the copy.
  [[nodiscard]] std::filesystem::path path_of(const std::filesystem::path& file) const {
    return folder_ / file.relative_path();
  }
  /// Undoes `path_of`. Empty for a file outside the copy.
  [[nodiscard]] std::filesystem::path original_of(const std::filesystem::path& file) const;
  /// With each absolute path into the project turned into the copy's.
  [[nodiscard]] std::string translated(std::string_view text) const;

  /// Gives these files of the project other contents, and restores those that an earlier call changed.
  void set_contents(const std::map<std::filesystem::path, std::string>& contents);
  /// Makes the build compile every source again, or only every CUDA source.
  void touch_sources(bool only_cuda) const;

 private:
  void copy(const std::filesystem::path& entry) const;

  const Project& project_;
  std::filesystem::path folder_;
  std::map<std::string, std::string> translations_;
  std::map<std::filesystem::path, std::string> originals_;
};

}  // namespace gtune::program
