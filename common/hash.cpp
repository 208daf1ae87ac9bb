// Apart from the other text helpers, because exported programs compile those without xxHash.
#include "common/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace gtune {

std::string hash_text(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace gtune
