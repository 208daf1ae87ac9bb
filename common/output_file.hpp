// Checks that keep a command's output from overwriting a user's file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// How to recognise the files that a command may replace.
struct OutputFormat {
  std::string_view description;  ///< Completes "it is not ...".
  /// Gets the start of the file, without a byte-order mark.
  bool (*matches)(std::string_view start) = nullptr;
  std::uint64_t start_bytes = 4096;
};

inline constexpr std::string_view kPngMagic = "\x89PNG";
inline constexpr OutputFormat kPngOutput{"a PNG file",
                                         [](std::string_view start) { return start.starts_with(kPngMagic); }};

/// Throws InputError if `output` cannot be written, or holds content of another format. An empty file, a
/// pipe, a device and /dev/stdout are always accepted, because no content can be lost.
void check_replaceable(const std::filesystem::path& output, const OutputFormat& format);

/// Throws InputError if `output` is one of `inputs` under any name or link. In the message, `reason` follows
/// the file's name.
void check_not_among(const std::filesystem::path& output, const std::vector<std::string>& inputs,
                     std::string_view reason);

/// Serialises processes that read a file and then replace it, so that none undoes another's change. A missing
/// file is created empty. Pipes, devices and filesystems without locks are not locked.
class UpdateLock {
 public:
  explicit UpdateLock(const std::filesystem::path& file);
  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;
  ~UpdateLock();

 private:
  int descriptor_ = -1;
};

}  // namespace gtune
