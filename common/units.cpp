#include "common/units.hpp"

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

std::string format_energy(double joules) { return scaled(joules * 1e6, {"µJ", "mJ", "J"}); }

std::string format_bytes(std::int64_t bytes) {
  return bytes < 1000 ? fmt::format("{} B", bytes)
                      : scaled(static_cast<double>(bytes), {"B", "kB", "MB", "GB", "TB"});
}

std::string format_speedup(double ratio) {
  return fmt::format("{:.{}f}x", ratio, ratio < 0.995 ? 2 : ratio < 9.95 ? 1 : 0);
}

std::string format_share(double fraction) {
  return fmt::format("{:.{}f}%", 100 * fraction, fraction > 0 && fraction < 0.0095 ? 1 : 0);
}

std::string format_number(double value) {
  return std::abs(value) >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace gtune
