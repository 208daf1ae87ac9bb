#pragma once

#include <filesystem>
#include <optional>

#include "tuner/compile/compiler.hpp"

namespace gtune {

/// Compiled kernels on disk, one file each. The cache only saves time, so a read or write error counts as a
/// miss.
class CubinCache {
 public:
  explicit CubinCache(std::filesystem::path folder) : folder_{std::move(folder)} {}

  [[nodiscard]] std::optional<Compiled> find(const std::string& key) const;
  void keep(const std::string& key, const Compiled& compiled) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace gtune
