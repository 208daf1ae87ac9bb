#include "common/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "common/errors.hpp"
#include "common/files.hpp"

namespace gtune {

void check_replaceable(const std::filesystem::path& output, const OutputFormat& format) {
  check_file_writable(output);
  if (!holds_content(output)) return;
  if (format.matches(decoded_text(read_start(output, format.start_bytes), "'" + output.string() + "'")))
    return;
  throw InputError{fmt::format("cannot replace '{}': it is not {}; name another file, or remove it first",
                               output.string(), format.description)};
}

void check_not_among(const std::filesystem::path& output, const std::vector<std::string>& inputs,
                     std::string_view reason) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(output, missing)) return;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(output, input, missing))
      throw InputError{fmt::format("{} {}; write to another file", output.string(), reason)};
  }
}

UpdateLock::UpdateLock(const std::filesystem::path& file) {
  if (is_stream(file)) return;
  constexpr mode_t kModeOfNewFiles = 0666;
  while ((descriptor_ = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kModeOfNewFiles)) >= 0) {
    // Locks only the first byte. Readers ask SQLite whether the file is a database, and SQLite would wait for
    // a lock on later bytes.
    struct flock first_byte {};
    first_byte.l_type = F_WRLCK;
    first_byte.l_len = 1;
    if (fcntl(descriptor_, F_OFD_SETLKW, &first_byte) != 0) return;
    // The process that held the lock may have put a new file under this name.
    std::error_code ignored;
    if (std::filesystem::equivalent(file, fmt::format("/proc/self/fd/{}", descriptor_), ignored)) return;
    close(descriptor_);
  }
}

UpdateLock::~UpdateLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace gtune
