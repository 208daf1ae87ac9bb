#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>

#include "common/errors.hpp"

namespace gtune {

/// A new temporary folder that only this user can access. The destructor removes the folder and its contents.
class PrivateFolder {
 public:
  explicit PrivateFolder(const std::filesystem::path& parent = usual_parent()) {
    // The path is absolute, because a program that receives it may change its working folder.
    std::string name = std::filesystem::absolute(parent / "gtune-XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
      throw InputError{"cannot make a folder in " + parent.string() + ": " + std::strerror(errno) +
                       "; set TMPDIR"};
    }
    path_ = name;
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    // The folder is renamed first, so that a process that is still running cannot add a file during the
    // removal.
    std::error_code failed;
    const std::filesystem::path hidden = path_.string() + "-done";
    std::filesystem::rename(path_, hidden, failed);
    std::filesystem::remove_all(failed ? path_ : hidden, failed);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  static std::filesystem::path usual_parent() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen == nullptr || *chosen == '\0' ? "/tmp" : chosen;
  }

  std::filesystem::path path_;
};

}  // namespace gtune
