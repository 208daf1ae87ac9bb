// Where gtune keeps its files.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace gtune {

inline std::optional<std::filesystem::path> from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::filesystem::path>{value};
}

inline std::filesystem::path xdg_folder(const char* variable, const char* under_home) {
  return from_environment(variable).value_or(from_environment("HOME").value_or(".") / under_home) / "gtune";
}

inline std::filesystem::path default_database() {
  return from_environment("GTUNE_DB").value_or(xdg_folder("XDG_DATA_HOME", ".local/share") / "results.db");
}

inline constexpr const char* kExampleLabel =
    "Recorded on an H100 and shipped with gtune: nothing here was measured on this machine.";

/// The build unpacks the example database from examples/recorded_h100.tar.xz.
inline std::filesystem::path example_database() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "share/gtune/recorded_h100.db";
}

inline bool is_example(const std::filesystem::path& file) {
  std::error_code missing;
  return std::filesystem::equivalent(file, example_database(), missing);
}

}  // namespace gtune
