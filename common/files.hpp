#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace gtune {

/// Reads a whole file or pipe. Throws InputError if it cannot be read or holds more than `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::uint64_t max_bytes);

/// Decodes UTF-16 and drops a byte-order mark. Other bytes are kept, so that a source in Latin-1 or GBK
/// reaches the compiler unchanged. Throws an InputError that names `source`.
std::string decoded_text(std::string bytes, const std::string& source);

/// Every reader of a user's text file calls this. It decodes what read_file gives.
std::string read_text(const std::filesystem::path& file, std::uint64_t max_bytes);

/// For a file whose absence is no error, such as a cache entry or a file under /proc.
std::string read_or_empty(const std::filesystem::path& file);

/// At most the first `bytes` of a file. Throws InputError if it cannot be read.
std::string read_start(const std::filesystem::path& file, std::uint64_t bytes);

/// An absolute path without symbolic links. The file need not exist.
std::filesystem::path resolved_path(const std::filesystem::path& file);

/// Whether this is a pipe, a device or a descriptor such as /dev/stdout, which are written in place.
bool is_stream(const std::filesystem::path& file);

/// Whether writing this file would replace anything.
bool holds_content(const std::filesystem::path& file);

/// Throws the InputError that write_file_atomically would throw, so that a command can fail before it does
/// its work.
void check_file_writable(const std::filesystem::path& file);

/// Readers see the old content or the new, never a part. A symbolic link is followed and a replaced file
/// keeps its permissions. Pipes, devices and /dev/stdout are written in place. Throws InputError for a
/// folder, a missing folder or no permission, and std::system_error for a full disk.
void write_file_atomically(const std::filesystem::path& file, std::string_view content);

/// Like `write_file_atomically`, but a file that already has this content keeps its timestamp, so that
/// nothing is rebuilt.
void write_file_if_changed(const std::filesystem::path& file, std::string_view content);

using Append = std::function<void(std::string_view)>;
/// Like `write_file_atomically`, for content that is too large to hold in memory. `produce` appends it piece
/// by piece.
void stream_file_atomically(const std::filesystem::path& file,
                            const std::function<void(const Append&)>& produce);

}  // namespace gtune
