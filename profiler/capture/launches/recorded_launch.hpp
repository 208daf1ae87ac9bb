// How gtune and libgtune-record.so talk: through a folder that holds the request, and a subfolder for each
// wanted launch. Every function throws std::exception if a file cannot be read or written.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "db/records/launch.hpp"
#include "kernels/runtime/backend.hpp"

namespace gtune {

constexpr const char* kRecordFolderVariable = "GTUNE_RECORD_FOLDER";

/// A pointer may lie this far before its allocation, as that of an array which counts from 1 does.
constexpr std::uint64_t kMostBytesBeforeAllocation = 4096;

struct WantedLaunch {
  std::string kernel;  ///< Demangled, as in a trace.
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  std::int64_t ordinal = 0;  ///< Among one process's launches with this name, grid and block.
};

struct RecordRequest {
  std::vector<WantedLaunch> launches;
  std::int64_t most_bytes = 0;    ///< Of the memory that one launch reaches.
  std::int64_t most_seconds = 0;  ///< For a snapshot, with its wait for the GPU.
};

struct Region {
  enum class Kind : std::uint8_t { kAllocation, kVariable, kTexture };

  Kind kind = Kind::kAllocation;
  std::uint64_t address = 0;  ///< For a texture, its handle.
  std::uint64_t bytes = 0;
  std::string symbol;               ///< Of a variable.
  runtime::Texture texture;         ///< Its pitch is that of the recorded texels.
  std::string obstacle;             ///< Why a texture has no texels here.
  std::uint64_t changed_words = 0;  ///< Of four bytes.

  [[nodiscard]] bool is_changed() const { return changed_words > 0; }
};

struct RecordedLaunch {
  std::string failure;  ///< If set, nothing else is.
  std::string symbol;
  runtime::Geometry geometry;
  std::vector<std::vector<std::uint8_t>> arguments;
  std::vector<Region> regions;
};

/// The files of one wanted launch.
class LaunchFolder {
 public:
  LaunchFolder(const std::filesystem::path& parent, std::size_t wanted)
      : path_{parent / std::to_string(wanted)} {}

  /// False if another process of the program has claimed it.
  [[nodiscard]] bool claim() const { return std::filesystem::create_directory(path_); }

  [[nodiscard]] std::filesystem::path cubin() const { return path_ / "module.cubin"; }
  [[nodiscard]] std::filesystem::path before(std::size_t region) const {
    return path_ / (std::to_string(region) + ".before");
  }
  /// Exists only if the launch changed the region.
  [[nodiscard]] std::filesystem::path after(std::size_t region) const {
    return path_ / (std::to_string(region) + ".after");
  }

  /// Call this last, since it marks the other files as complete.
  void write(const RecordedLaunch& launch) const;
  /// Unset if the program never made the launch, or ended during it.
  [[nodiscard]] std::optional<RecordedLaunch> read() const;

 private:
  std::filesystem::path path_;
};

void write_request(const std::filesystem::path& folder, const RecordRequest& request);
RecordRequest read_request(const std::filesystem::path& folder);

/// How many of the pieces of this size differ. The last piece may be shorter.
std::uint64_t changed_pieces(std::string_view before, std::string_view after, std::size_t bytes);

/// Readers never see a part of the file. It is CBOR, because a symbol or a path need not be UTF-8.
void write_record(const std::filesystem::path& file, const nlohmann::json& record);
nlohmann::json read_record(const std::filesystem::path& file);

/// Creates a file that only its owner can read.
void write_private_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace gtune
