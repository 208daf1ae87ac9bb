#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "common/errors.hpp"
#include "common/files.hpp"

namespace gtune {

/// A new folder that is removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "gtune-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error{errno, std::generic_category(), name};
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::filesystem::path write(const std::string& name, std::string_view content) const {
    write_file_atomically(path_ / name, content);
    return path_ / name;
  }

  [[nodiscard]] std::ptrdiff_t entries() const {
    return std::distance(std::filesystem::directory_iterator{path_}, {});
  }

 private:
  std::filesystem::path path_;
};

/// Gives a folder these permissions and makes them count, which for root takes acting as another user.
class RestrictedFolder {
 public:
  RestrictedFolder(const ScratchFolder& folder, std::filesystem::perms permissions) : path_{folder.path()} {
    constexpr uid_t kNobody = 65534;
    std::filesystem::permissions(path_, permissions);
    EXPECT_EQ(seteuid(user_ == 0 ? kNobody : user_), 0);
  }
  RestrictedFolder(const RestrictedFolder&) = delete;
  RestrictedFolder& operator=(const RestrictedFolder&) = delete;
  ~RestrictedFolder() {
    EXPECT_EQ(seteuid(user_), 0);
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
  }

 private:
  std::filesystem::path path_;
  uid_t user_ = geteuid();
};

inline std::string content_of(const std::filesystem::path& file) { return read_file(file, 1U << 30U); }

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const InputError& error) {
    return error.what();
  }
  return "(not refused)";
}

}  // namespace gtune
