#include "common/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <sstream>
#include <system_error>

#include "common/errors.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string last_error() { return std::generic_category().message(errno); }

[[noreturn]] void refuse(std::string_view verb, const fs::path& file, std::string_view cause) {
  throw InputError{fmt::format("cannot {} '{}': {}", verb, file.string(), cause)};
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// True for paths such as /dev/fd/1. Reopening one would lose the offset of `>` and `>>`.
bool names_own_descriptor(const fs::path& file) {
  std::error_code ignored;
  return fs::equivalent(folder_of(file), "/proc/self/fd", ignored);
}

/// Unlike fs::canonical, this reaches a target that does not exist yet and stops at a descriptor.
fs::path follow_links(const fs::path& file) {
  constexpr int kMostLinks = 40;
  fs::path target = file;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(target, ignored) && !names_own_descriptor(target); ++links) {
    if (links == kMostLinks) refuse("write", file, "its symbolic links form a loop");
    target = folder_of(target) / fs::read_symlink(target);
  }
  return target;
}

bool is_written_in_place(const fs::path& target) {
  std::error_code ignored;
  return names_own_descriptor(target) || fs::is_other(target, ignored);
}

using Producer = std::function<void(const Append&)>;

void write_and_flush(const File& stream, const Producer& produce, const fs::path& file) {
  const auto require = [&](bool done) {
    if (done) return;
    throw std::system_error{errno, std::generic_category(), fmt::format("cannot write '{}'", file.string())};
  };
  produce([&](std::string_view piece) {
    require(piece.empty() || std::fwrite(piece.data(), piece.size(), 1, stream.get()) == 1);
  });
  require(std::fflush(stream.get()) == 0);
}

void write_in_place(const fs::path& file, const fs::path& target, const Producer& produce) {
  const File stream{names_own_descriptor(target) ? fdopen(dup(std::stoi(target.filename())), "w")
                                                 : std::fopen(target.c_str(), "we")};
  if (!stream) refuse("write", file, last_error());
  write_and_flush(stream, produce, file);
}

void replace(const fs::path& file, const fs::path& target, const Producer& produce) {
  const fs::path temporary =
      folder_of(target) / fmt::format(".gtune-{}-{:x}", getpid(), std::random_device{}());
  // The file has no name until it is complete, so a killed process leaves nothing behind. Network filesystems
  // do not support this.
  constexpr mode_t kUsualMode = 0666;
  const int nameless = open(folder_of(target).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kUsualMode);
  const File stream{nameless >= 0 ? fdopen(nameless, "w") : std::fopen(temporary.c_str(), "wxe")};
  if (!stream) refuse("write", file, last_error());
  std::error_code ignored;
  try {
    if (const auto old = fs::status(target, ignored); fs::exists(old))
      fchmod(fileno(stream.get()), static_cast<mode_t>(old.permissions()));
    write_and_flush(stream, produce, file);
    const std::string descriptor = fmt::format("/proc/self/fd/{}", nameless);
    if (nameless >= 0 &&
        linkat(AT_FDCWD, descriptor.c_str(), AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW) != 0)
      refuse("write", file, last_error());
    fs::rename(temporary, target);
  } catch (...) {
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace

std::string read_file(const fs::path& file, std::uint64_t max_bytes) {
  const File stream{std::fopen(file.c_str(), "re")};
  if (!stream) refuse("read", file, last_error());
  const auto check_size = [&](std::uint64_t bytes) {
    if (bytes <= max_bytes) return;
    constexpr std::uint64_t kMebibyte = 1U << 20U;
    refuse("read", file,
           max_bytes >= kMebibyte
               ? fmt::format("it is larger than the limit of {} MiB", max_bytes / kMebibyte)
               : fmt::format("it is larger than the limit of {} bytes", max_bytes));
  };

  std::string content;
  std::error_code has_no_size;
  if (const auto bytes = fs::file_size(file, has_no_size); !has_no_size) {
    check_size(bytes);
    content.reserve(bytes);
  }
  std::array<char, 1U << 16U> chunk{};
  while (const std::size_t bytes = std::fread(chunk.data(), 1, chunk.size(), stream.get())) {
    check_size(content.size() + bytes);
    content.append(chunk.data(), bytes);
  }
  if (std::ferror(stream.get()) != 0) refuse("read", file, last_error());
  return content;
}

std::string decoded_text(std::string bytes, const std::string& source) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter{iconv_open("UTF-8", "UTF-16"), iconv_close};
  if (iconv(converter.get(), &from, &left, &to, &room) != 0)
    throw InputError{source + " cannot be decoded as UTF-16; save it as UTF-8"};
  return text.substr(0, text.size() - room);
}

std::string read_text(const fs::path& file, std::uint64_t max_bytes) {
  return decoded_text(read_file(file, max_bytes), "'" + file.string() + "'");
}

std::string read_or_empty(const fs::path& file) {
  std::ostringstream content;
  content << std::ifstream{file, std::ios::binary}.rdbuf();
  return std::move(content).str();
}

std::string read_start(const fs::path& file, std::uint64_t bytes) {
  const File stream{std::fopen(file.c_str(), "re")};
  if (!stream) refuse("read", file, last_error());
  std::string start(std::min<std::uint64_t>(bytes, fs::file_size(file)), '\0');
  start.resize(std::fread(start.data(), 1, start.size(), stream.get()));
  if (std::ferror(stream.get()) != 0) refuse("read", file, last_error());
  return start;
}

fs::path resolved_path(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file)); }

bool is_stream(const fs::path& file) { return is_written_in_place(follow_links(file)); }

bool holds_content(const fs::path& file) {
  std::error_code missing;
  return !is_stream(file) && fs::is_regular_file(file, missing) && !fs::is_empty(file, missing);
}

void check_file_writable(const fs::path& file) {
  if (file.empty()) refuse("write", file, "the name is empty");
  const fs::path target = follow_links(file);
  const fs::path folder = folder_of(target);
  const auto may_write = [](const fs::path& path) {
    return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
  };
  std::error_code ignored;
  if (fs::is_directory(target, ignored)) refuse("write", file, "it is a folder");
  if (names_own_descriptor(target)) {
    if (!fs::is_symlink(target, ignored)) refuse("write", file, "that descriptor is not open");
    return;
  }
  if (!may_write(target) && errno != ENOENT) refuse("write", file, last_error());
  if (is_written_in_place(target) || may_write(folder)) return;
  refuse("write", file,
         errno == ENOENT
             ? fmt::format("the folder '{}' does not exist", folder.string())
             : fmt::format("the folder '{}' is not writable ({})", folder.string(), last_error()));
}

void write_file_atomically(const fs::path& file, std::string_view content) {
  stream_file_atomically(file, [&](const Append& append) { append(content); });
}

void write_file_if_changed(const fs::path& file, std::string_view content) {
  std::error_code absent;
  const bool may_be_equal = !is_stream(file) && fs::file_size(file, absent) == content.size();
  if (!may_be_equal || read_file(file, content.size()) != content) write_file_atomically(file, content);
}

void stream_file_atomically(const fs::path& file, const Producer& produce) {
  check_file_writable(file);
  const fs::path target = follow_links(file);
  if (is_written_in_place(target)) {
    write_in_place(file, target, produce);
  } else {
    replace(file, target, produce);
  }
}

}  // namespace gtune
