#include "profiler/capture/spool/spool.hpp"

#include <unistd.h>

#define XXH_INLINE_ALL  // The injected library must not depend on libxxhash.
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <type_traits>

namespace gtune {
namespace {

constexpr std::string_view kSpoolExtension = ".spool";
constexpr std::string_view kGpuExtension = ".GPU";
constexpr std::string_view kCubinExtension = ".cubin";
/// An errno follows this in the file's name. A full disk has no room for a message, but a file can still be
/// renamed.
constexpr std::string_view kFailedExtension = ".errno";

/// 40 million events, which must all fit in memory afterwards.
constexpr std::size_t kMostFileBytes = 2'000'000'000;

struct BatchHeader {
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;
};

std::uint64_t hash_of_bytes(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

/// Such a value is spooled as it lies in memory, since writer and reader come from one build.
template <class Value>
concept PlainBytes = std::is_trivially_copyable_v<Value>;

template <class Value>
concept Sequence = requires(std::remove_const_t<Value> value) { value.resize(0); };

template <class Record>
void visit_members(Record& record, auto& visit) {
  using Type = std::remove_const_t<Record>;
  const auto each = [&](auto&... members) { (visit(members), ...); };
  if constexpr (std::is_same_v<Type, TracedProcess>) {
    each(record.pid, record.name, record.finished);
  } else if constexpr (std::is_same_v<Type, EventLabel>) {
    each(record.activity, record.name, record.launch);
  } else if constexpr (std::is_same_v<Type, CodeAddress>) {
    each(record.file, record.address);
  } else if constexpr (std::is_same_v<Type, Caller>) {
    auto& [function, line, callee, is_loading_data] = record.python;
    each(record.stack, function.file, function.name, line, callee.file, callee.name, is_loading_data);
  } else if constexpr (std::is_same_v<Type, NamedCode>) {
    each(record.symbol, record.code);
  } else if constexpr (std::is_same_v<Type, InstructionGroup>) {
    each(record.operation, record.bytes, record.loop_depth, record.count);
  } else if constexpr (std::is_same_v<Type, DeviceInfo>) {
    each(record.kind, record.name, record.processors, record.memory_bytes, record.compute_capability,
         record.l2_bytes, record.shared_bytes_per_block, record.uuid);
  } else {
    each(record.process, record.time_ns, record.labels, record.lanes, record.callers, record.operands,
         record.code, record.gpus, record.events, record.under_way, record.lost_records,
         record.paging_refused, record.warnings);
  }
}

struct BatchEncoder {
  template <class Value>
  void operator()(const Value& value) {
    if constexpr (PlainBytes<Value>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (Sequence<Value>) {
      (*this)(value.size());
      for (const auto& element : value) (*this)(element);
    } else {
      visit_members(value, *this);
    }
  }

  std::string& bytes;
};

struct BatchDecoder {
  template <class Value>
  void operator()(Value& value) {
    if constexpr (PlainBytes<Value>) {
      if (!holds(sizeof value)) return;
      std::memcpy(&value, rest.data(), sizeof value);
      rest.remove_prefix(sizeof value);
    } else if constexpr (Sequence<Value>) {
      std::size_t count = 0;
      (*this)(count);
      if (!holds(count)) return;
      value.resize(count);
      for (auto& element : value) (*this)(element);
    } else {
      visit_members(value, *this);
    }
  }

  bool holds(std::size_t bytes) { return sound = sound && bytes <= rest.size(); }

  std::string_view rest;
  bool sound = true;
};

/// Returns an errno, or 0.
int append_to(const std::filesystem::path& path, std::string_view bytes) {
  std::FILE* file = std::fopen(path.c_str(), "abe");
  if (file == nullptr) return errno;
  const int error = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() ? 0 : errno;
  return std::fclose(file) == 0 || error != 0 ? error : errno;
}

/// Empty if the folder is gone.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::vector<std::filesystem::path> paths{std::filesystem::directory_iterator{folder, ignored}, {}};
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

std::string SpoolRequest::text() const {
  return std::to_string(origin_ns) + " " + std::to_string(window.start_ns) + " " +
         std::to_string(window.end_ns) + (serial ? " 1 " : " 0 ") + folder.string();
}

std::optional<SpoolRequest> SpoolRequest::from_text(const char* text) {
  SpoolRequest request;
  int serial = 0;
  int read = 0;
  if (text == nullptr || std::sscanf(text, "%" SCNd64 " %" SCNd64 " %" SCNd64 " %d %n", &request.origin_ns,
                                     &request.window.start_ns, &request.window.end_ns, &serial, &read) != 4) {
    return std::nullopt;
  }
  request.serial = serial != 0;
  request.folder = text + read;
  return request;
}

SpoolWriter::SpoolWriter(const std::filesystem::path& folder, std::int64_t start_ns) {
  constexpr std::size_t kDigits = 20;
  const std::string start = std::to_string(start_ns);
  file_ = folder / (std::string(kDigits - start.size(), '0') + start + "-" + std::to_string(getpid()));
  file_ += kSpoolExtension;
}

bool SpoolWriter::append(const SpoolBatch& batch) {
  if (failed_) return false;
  bytes_.assign(sizeof(BatchHeader), '\0');
  BatchEncoder{bytes_}(batch);
  const std::string_view content = std::string_view{bytes_}.substr(sizeof(BatchHeader));
  const BatchHeader header{.bytes = content.size(), .hash = hash_of_bytes(content)};
  std::memcpy(bytes_.data(), &header, sizeof header);
  file_bytes_ += bytes_.size();
  const int error = file_bytes_ > kMostFileBytes ? EFBIG : append_to(file_, bytes_);
  if (error == 0) return true;
  failed_ = true;
  std::rename(file_.c_str(), (file_.string().append(kFailedExtension) + std::to_string(error)).c_str());
  return false;
}

void SpoolWriter::announce(const DeviceInfo& gpu) const {
  append_to(file_.parent_path() / gpu.uuid += kGpuExtension, " ");
}

void keep_cubin(const std::filesystem::path& folder, std::string_view cubin) {
  const std::filesystem::path file = folder / (std::to_string(hash_of_bytes(cubin)) += kCubinExtension);
  if (access(file.c_str(), F_OK) == 0) return;
  const std::string part = file.string() + std::to_string(gettid());
  if (append_to(part, cubin) != 0 || std::rename(part.c_str(), file.c_str()) != 0) std::remove(part.c_str());
}

std::vector<std::filesystem::path> kept_cubins(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = entries_of(folder);
  std::erase_if(files, [](const std::filesystem::path& file) { return file.extension() != kCubinExtension; });
  return files;
}

std::vector<std::string> announced_gpus(const std::filesystem::path& folder) {
  std::vector<std::string> uuids;
  for (const std::filesystem::path& path : entries_of(folder)) {
    if (path.extension() == kGpuExtension) uuids.push_back(path.stem());
  }
  return uuids;
}

std::vector<SpoolFile> spool_files(const std::filesystem::path& folder) {
  std::vector<SpoolFile> files;
  for (const std::filesystem::path& path : entries_of(folder)) {
    const std::string extension = path.extension();
    const bool failed = extension.starts_with(kFailedExtension);
    std::error_code gone;
    const std::uintmax_t bytes = std::filesystem::file_size(path, gone);
    if (gone || (!failed && extension != kSpoolExtension)) continue;
    files.push_back({path, bytes, failed ? std::atoi(&extension[kFailedExtension.size()]) : 0});
  }
  return files;
}

bool read_batches(const SpoolFile& file, const std::function<bool(SpoolBatch&)>& use) {
  std::ifstream input{file.path, std::ios::binary};
  std::string content;
  SpoolBatch batch;
  BatchHeader header;
  for (std::uintmax_t left = file.bytes; left >= sizeof header; left -= header.bytes) {
    if (!input.read(reinterpret_cast<char*>(&header), sizeof header)) return false;
    left -= sizeof header;
    if (header.bytes > left) break;
    content.resize(header.bytes);
    input.read(content.data(), std::ssize(content));
    if (!input || hash_of_bytes(content) != header.hash) return false;
    BatchDecoder decoder{content};
    decoder(batch);
    if (!decoder.sound || !use(batch)) return false;
  }
  return true;
}

}  // namespace gtune
