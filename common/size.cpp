#include "common/size.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>

#include "common/text.hpp"

namespace gtune {

std::optional<Size> size_named(std::string_view text) {
  static const std::map<std::string, Size> kNamed{{"720p", {1280, 720}},   {"1080p", {1920, 1080}},
                                                  {"1440p", {2560, 1440}}, {"2160p", {3840, 2160}},
                                                  {"4k", {3840, 2160}},    {"8k", {7680, 4320}}};
  const std::string lower = lower_case(text);
  if (kNamed.contains(lower)) return kNamed.at(lower);
  Size size;
  const char* const end = lower.data() + lower.size();
  const auto [cross, width_error] = std::from_chars(lower.data(), end, size.width);
  if (width_error != std::errc{} || *cross != 'x') return std::nullopt;
  const auto [rest, height_error] = std::from_chars(cross + 1, end, size.height);
  return height_error == std::errc{} && rest == end ? std::optional{size} : std::nullopt;
}

}  // namespace gtune
