#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gtune {

struct SourcePlace {
  std::string function;  ///< Demangled.
  std::string line;      ///< As "/src/video.cu:42"; empty without debug information.
};

/// The functions at each address of a program or library, from the innermost inlined one outwards. An address
/// that the file's symbols do not cover is left out. Source lines need debug information in the file itself.
[[nodiscard]] std::map<std::uint64_t, std::vector<SourcePlace>> look_up_code(
    const std::string& file, const std::set<std::uint64_t>& addresses);

}  // namespace gtune
