#include "profiler/capture/launches/recorded_launch.hpp"

#include <fstream>

#include "profiler/capture/launches/launch_json.hpp"

namespace gtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WantedLaunch, kernel, grid, block, ordinal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordRequest, launches, most_bytes, most_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, kind, address, bytes, symbol, texture, obstacle, changed_words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedLaunch, failure, symbol, geometry, arguments, regions)

namespace fs = std::filesystem;

void write_record(const fs::path& file, const nlohmann::json& record) {
  std::string bytes;
  nlohmann::json::to_cbor(record, bytes);
  const fs::path unfinished = file.string() + ".part";
  write_private_file(unfinished, bytes);
  fs::rename(unfinished, file);
}

nlohmann::json read_record(const fs::path& file) {
  return nlohmann::json::from_cbor(std::ifstream{file, std::ios::binary});
}

std::uint64_t changed_pieces(std::string_view before, std::string_view after, std::size_t bytes) {
  if (before == after) return 0;
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < before.size(); at += bytes)
    count += before.substr(at, bytes) != after.substr(at, bytes) ? 1U : 0U;
  return count;
}

void write_private_file(const fs::path& file, std::string_view bytes) {
  std::ofstream stream{file, std::ios::binary};
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  stream << bytes;
  stream.close();
  if (!stream) throw std::system_error{errno, std::generic_category(), "cannot write " + file.string()};
}

void LaunchFolder::write(const RecordedLaunch& launch) const { write_record(path_ / "launch", launch); }

std::optional<RecordedLaunch> LaunchFolder::read() const {
  if (!fs::exists(path_ / "launch")) return std::nullopt;
  return read_record(path_ / "launch").get<RecordedLaunch>();
}

void write_request(const fs::path& folder, const RecordRequest& request) {
  write_record(folder / "request", request);
}

RecordRequest read_request(const fs::path& folder) {
  return read_record(folder / "request").get<RecordRequest>();
}

}  // namespace gtune
