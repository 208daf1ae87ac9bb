#include "profiler/capture/counter_rights.hpp"

#include <charconv>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <string>

namespace gtune {
namespace {

/// CAP_SYS_ADMIN and CAP_PERFMON. The driver asks for these and not for user 0, who lacks them in a
/// container.
constexpr std::uint64_t kCounterCapabilities = std::uint64_t{1} << 21U | std::uint64_t{1} << 38U;

/// Empty if the file cannot be read.
std::string text_of(const char* path) {
  std::ostringstream text;
  text << std::ifstream{path}.rdbuf();
  return text.str();
}

std::optional<std::uint64_t> hex_after(std::string_view label, std::string_view text) {
  const std::size_t label_at = text.find(label);
  if (label_at == std::string_view::npos) return std::nullopt;
  const std::size_t value_at = text.find_first_not_of(" \t", label_at + label.size());
  if (value_at == std::string_view::npos) return std::nullopt;
  std::uint64_t value = 0;
  const auto parsed = std::from_chars(text.data() + value_at, text.data() + text.size(), value, 16);
  if (parsed.ec != std::errc{}) return std::nullopt;
  return value;
}

}  // namespace

std::optional<bool> counters_allowed() {
  return counters_allowed(text_of("/proc/driver/nvidia/params"), text_of("/proc/self/status"));
}

std::optional<bool> counters_allowed(std::string_view driver_params, std::string_view process_status) {
  if ((hex_after("CapEff:", process_status).value_or(0) & kCounterCapabilities) != 0) return true;
  const std::optional<std::uint64_t> admin_only = hex_after("RmProfilingAdminOnly:", driver_params);
  if (!admin_only) return std::nullopt;
  return *admin_only == 0;
}

}  // namespace gtune
