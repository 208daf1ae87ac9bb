#include "tuner/compile/cubin_cache.hpp"

#include <fstream>
#include <iterator>

#include "common/files.hpp"
#include "common/hash.hpp"
#include "tuner/compile/headers.hpp"
#include "tuner/worker/wire.hpp"

namespace gtune {

// An entry is a checksum, a newline and the result.

std::optional<Compiled> CubinCache::find(const std::string& key) const {
  std::ifstream file{folder_ / key, std::ios::binary};
  std::string checksum;
  if (!std::getline(file, checksum)) return {};
  const std::string body{std::istreambuf_iterator<char>{file}, {}};
  if (checksum != hash_text(key + body)) return {};
  auto compiled = decode<Compiled>(body);
  if (!compiled.headers.empty() && compiled.headers_hash != hash_of_files(compiled.headers)) return {};
  return compiled;
}

void CubinCache::keep(const std::string& key, const Compiled& compiled) const {
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  const std::string body = encode(compiled);
  try {
    write_file_atomically(folder_ / key, hash_text(key + body) + '\n' + body);
  } catch (const std::runtime_error&) {  // It will be compiled again.
  }
}

}  // namespace gtune
