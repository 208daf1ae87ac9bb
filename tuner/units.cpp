#include "tuner/units.hpp"

#include <fmt/format.h>

#include <cmath>

namespace gtune {
namespace {

std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::string format_time(double microseconds) { return scaled(microseconds * 1000, {"ns", "µs", "ms", "s"}); }

std::string format_bytes(std::int64_t bytes) {
  return bytes < 1000 ? fmt::format("{} B", bytes)
                      : scaled(static_cast<double>(bytes), {"B", "kB", "MB", "GB", "TB"});
}

std::string format_gain(double ratio) {
  return fmt::format("{:.{}f}x", ratio, ratio < 0.995 ? 2 : ratio < 9.95 ? 1 : 0);
}

}  // namespace gtune
