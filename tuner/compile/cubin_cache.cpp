#include "tuner/compile/cubin_cache.hpp"

#include <fstream>
#include <iterator>

#include "db/records/hash.hpp"
#include "tuner/process/wire.hpp"

namespace gtune {

// An entry is a checksum, a newline and the result. The checksum also covers a write that was cut short.

std::optional<Compiled> CubinCache::find(const std::string& key) const {
  std::ifstream file{folder_ / key, std::ios::binary};
  std::string checksum;
  if (!std::getline(file, checksum)) return {};
  const std::string body{std::istreambuf_iterator<char>{file}, {}};
  if (checksum != hash_text(key + body)) return {};
  return decode<Compiled>(body);
}

void CubinCache::keep(const std::string& key, const Compiled& compiled) const {
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  const std::string body = encode(compiled);
  std::ofstream{folder_ / key, std::ios::binary} << hash_text(key + body) << '\n' << body;
}

}  // namespace gtune
