#include "tuner/frontends/program/project_copy.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/interrupt.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "db/location.hpp"

namespace gtune::program {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(file.extension().string())) > 0;
}

bool is_source(const fs::path& file) { return has_extension(file, {".cu", ".c", ".cc", ".cpp", ".cxx"}); }

bool is_build_file(const fs::path& file) {
  const std::string name = lower_case(file.filename().string());
  return name.find("makefile") != std::string::npos || name == "cmakelists.txt" ||
         name == "compile_commands.json" || has_extension(file, {".mk", ".ninja", ".sh", ".py"});
}

/// Empty for a large file, and for one that is not text.
std::string text_in(const fs::path& file) {
  constexpr std::uintmax_t kMostTextBytes = 64U << 20U;
  constexpr std::uint64_t kStartBytes = 4096;
  if (fs::file_size(file) > kMostTextBytes || read_start(file, kStartBytes).find('\0') != std::string::npos)
    return "";
  return read_or_empty(file);
}

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-' ||
         letter == '.' || letter == '+';
}

bool is_within(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

/// Whether an absolute path may start here. In `-I/src`, a flag comes first.
bool may_start_path(std::string_view before) {
  std::size_t start = before.size();
  while (start > 0 && is_in_name(before[start - 1])) --start;
  return start == before.size() || (before[start] == '-' && !before.substr(0, start).ends_with('/'));
}

/// Whether a build or a run may write to what this link names. Large data and installed programs are only
/// read.
bool may_be_written_through(const fs::path& link) {
  constexpr std::uintmax_t kLargeBytes = 256U << 20U;
  constexpr std::size_t kManyFiles = 5000;
  std::error_code broken;
  if (!fs::is_directory(link, broken))
    return is_cpp_file(link) ||
           (access(link.c_str(), X_OK) != 0 && fs::file_size(link, broken) < kLargeBytes);
  if (fs::exists(link / "CMakeCache.txt", broken)) return true;
  std::uintmax_t bytes = 0;
  std::size_t files = 0;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator{link, fs::directory_options::skip_permission_denied, broken}) {
    if (entry.path().extension() == ".o") return true;
    bytes += entry.is_regular_file(broken) ? entry.file_size(broken) : 0;
    if (bytes > kLargeBytes || ++files > kManyFiles) return false;
  }
  return true;
}

/// A build may ask git for the version, for which the copy borrows the objects.
bool is_bulk_of_git(const fs::path& path) {
  const fs::path name = path.filename();
  return path.parent_path().filename() == ".git" &&
         (name == "objects" || name == "modules" || name == "lfs" || name == "worktrees");
}

std::string with_spaces_as(std::string_view space, std::string_view path) {
  std::string escaped;
  for (const char& letter : path) escaped += letter == ' ' ? space : std::string_view{&letter, 1};
  return escaped;
}

void touch(const fs::path& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, AT_SYMLINK_NOFOLLOW); }

}  // namespace

bool is_cpp_file(const fs::path& file) {
  return is_source(file) || has_extension(file, {".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc"});
}

Project::Project(const std::vector<fs::path>& folders, const std::vector<std::string>& commands)
    : waiting_{folders} {
  for (const std::string& command : commands) add_neighbours(command, fs::current_path(), true);
  // A shell keeps the symbolic links in the name of the current folder, and so do the builds that it starts.
  if (std::error_code absent; fs::equivalent(from_environment("PWD").value_or(""), ".", absent))
    waiting_.push_back(from_environment("PWD").value_or(""));
  while (!waiting_.empty()) {
    const fs::path next = waiting_.back();
    waiting_.pop_back();
    add_root(next);
  }
  for (const fs::path& ancestor : ancestors_) add_code_in(ancestor);
}

bool Project::holds(const fs::path& file) const { return entries_.contains(file); }

void Project::add_root(const fs::path& spelling) {
  const fs::path root = resolved_path(spelling);
  if (!fs::exists(root)) return;
  if (spelling.is_absolute() && spelling != root) roots_.emplace(spelling, root);
  if (holds(root)) return;
  roots_.emplace(root, root);
  add_entry(root);
  if (!fs::is_directory(root)) return;
  for (fs::recursive_directory_iterator entry{root, fs::directory_options::skip_permission_denied};
       entry != end(entry); ++entry) {
    if (is_bulk_of_git(*entry)) {
      entry.disable_recursion_pending();
    } else {
      add_entry(*entry);
    }
    if (bytes_ > kMostProjectBytes || entries_.size() > kMostProjectFiles) {
      refuse(
          root.string(),
          fmt::format("gtune works in copies of the project, which may hold at most {} in {} files; start in "
                      "the program's own folder, and keep large data outside it",
                      format_bytes(kMostProjectBytes), kMostProjectFiles));
    }
  }
}

void Project::add_entry(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  const bool is_file = fs::is_regular_file(status) && access(path.c_str(), R_OK) == 0;
  if (!(is_file || fs::is_directory(status) || fs::is_symlink(status)) || !entries_.insert(path).second)
    return;
  if (fs::is_symlink(status) && may_be_written_through(path)) waiting_.push_back(path);
  if (!is_file) return;
  bytes_ += static_cast<std::int64_t>(fs::file_size(path));
  if (is_cpp_file(path) || is_build_file(path))
    add_neighbours(text_in(path), path.parent_path(),
                   is_build_file(path) && !has_extension(path, {".sh", ".py"}));
  if (path.filename() != "CMakeCache.txt") return;
  is_built_by_cmake_ = true;
  const std::string cache = read_or_empty(path);
  for (const std::string_view line : split_at(cache, "\r\n")) {
    if (line.starts_with("CMAKE_HOME_DIRECTORY:") || line.starts_with("CMAKE_CACHEFILE_DIR:"))
      waiting_.emplace_back(line.substr(line.find('=') + 1));
  }
}

void Project::add_neighbours(std::string_view text, const fs::path& folder, bool may_name_ancestors) {
  for (std::size_t at = 0; (at = text.find("..", at)) != std::string_view::npos;) {
    const std::size_t start = at;
    while (text.substr(at).starts_with("../")) at += 3;
    while (at < text.size() && is_in_name(text[at])) ++at;
    const fs::path named = (folder / text.substr(start, at - start) / "").lexically_normal().parent_path();
    if (!is_within(folder, named)) {
      waiting_.push_back(named);
    } else if (may_name_ancestors) {
      ancestors_.insert(named);
    }
  }
}

/// For `-I..` and the like. Such a folder may hold anything, so only the code near its top is taken.
void Project::add_code_in(const fs::path& ancestor) {
  constexpr std::size_t kMostEntries = 5000;
  std::vector<fs::path> found{ancestor};
  for (std::size_t i = 0; i < found.size() && found.size() < kMostEntries; ++i) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator{found[i], unreadable}) {
      if (entry.is_symlink() || entry.path().filename().string().starts_with('.')) continue;
      found.push_back(entry);
      const bool is_code = entry.is_regular_file() && (is_cpp_file(entry) || is_build_file(entry));
      if (is_code && access(entry.path().c_str(), R_OK) == 0) entries_.insert(entry);
    }
  }
}

std::vector<fs::path> Project::built_files() const {
  std::vector<fs::path> files;
  std::ranges::copy_if(entries_, std::back_inserter(files), [](const fs::path& entry) {
    return has_extension(entry, {".o", ".a", ".so"}) ||
           (access(entry.c_str(), X_OK) == 0 && fs::is_regular_file(entry));
  });
  return files;
}

ProjectCopy::ProjectCopy(const Project& project, fs::path folder)
    : project_{project}, folder_{std::move(folder)} {
  for (const auto& [spelling, root] : project.roots_) {
    // Make and Ninja each escape a space in their own way.
    for (const char* const space : {" ", "\\ ", "$ "})
      translations_.emplace(with_spaces_as(space, spelling), with_spaces_as(space, path_of(root).string()));
  }

  for (const fs::path& entry : project.entries_) {
    throw_if_interrupted();
    copy(entry);
  }
}

void ProjectCopy::copy(const fs::path& entry) const {
  const fs::path to = path_of(entry);
  fs::create_directories(to.parent_path());
  const fs::file_status status = fs::symlink_status(entry);
  if (fs::is_symlink(status)) {
    const fs::path target = resolved_path(entry.parent_path() / fs::read_symlink(entry));
    const auto has_target = [&](const auto& root) { return is_within(target, root.second); };
    fs::create_symlink(std::ranges::any_of(project_.roots_, has_target) ? path_of(target) : target, to);
  } else if (fs::is_directory(status)) {
    fs::create_directories(to);
    if (entry.filename() != ".git") return;
    fs::create_directories(to / "objects/info");
    write_file_atomically(to / "objects/info/alternates", (entry / "objects").string());
  } else if (fs::exists(status)) {
    fs::copy_file(entry, to);
    fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
    // A patch must fit the user's own sources, so those stay as they are.
    if (!is_cpp_file(entry)) {
      const std::string text = text_in(to);
      if (const std::string changed = translated(text); changed != text) write_file_atomically(to, changed);
    }
    fs::last_write_time(to, fs::last_write_time(entry));
  }
}

fs::path ProjectCopy::original_of(const fs::path& file) const {
  return is_within(file, folder_) ? "/" / file.lexically_relative(folder_) : fs::path{};
}

std::string ProjectCopy::translated(std::string_view text) const {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t slash = std::min(text.find('/', at), text.size());
    result += text.substr(at, slash - at);
    const std::string_view rest = text.substr(slash);
    // The longest spelling comes last.
    const auto root = std::find_if(translations_.rbegin(), translations_.rend(), [&](const auto& one) {
      const std::size_t length = one.first.size();
      return rest.starts_with(one.first) && (rest.size() == length || !is_in_name(rest[length]));
    });
    const bool is_root = root != translations_.rend() && may_start_path(text.substr(0, slash));
    result += is_root ? root->second : std::string{rest.substr(0, 1)};
    at = slash + (is_root ? root->first.size() : 1);
  }
  return result;
}

void ProjectCopy::set_contents(const std::map<fs::path, std::string>& contents) {
  for (const auto& [file, text] : contents) {
    if (!originals_.contains(file)) originals_[file] = read_or_empty(path_of(file));
  }
  for (const auto& [file, original] : originals_) {
    const std::string& text = contents.contains(file) ? contents.at(file) : original;
    if (read_or_empty(path_of(file)) == text) continue;
    write_file_atomically(path_of(file), text);
    // One .cu file may include another.
    if (!project_.is_built_by_cmake()) touch_sources(file.extension() == ".cu");
  }
}

void ProjectCopy::touch_sources(bool only_cuda) const {
  for (const fs::path& entry : project_.entries_) {
    if (only_cuda ? entry.extension() == ".cu" : is_source(entry)) touch(path_of(entry));
  }
}

}  // namespace gtune::program
