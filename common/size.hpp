#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gtune {

struct Size {
  std::int64_t width = 0;
  std::int64_t height = 0;

  bool operator==(const Size&) const = default;
};

/// "1920x1080", or a name such as "4k", in either case.
std::optional<Size> size_named(std::string_view text);

}  // namespace gtune
