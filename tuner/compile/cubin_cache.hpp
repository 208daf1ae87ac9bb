#pragma once

#include <filesystem>
#include <optional>

#include "tuner/compile/compiler.hpp"

namespace gtune {

/// Compiled kernels on disk, a file each. It only saves time: what cannot be read or written is a miss.
class CubinCache {
 public:
  explicit CubinCache(std::filesystem::path folder) : folder_{std::move(folder)} {}

  [[nodiscard]] std::optional<Compiled> find(const std::string& key) const;
  void keep(const std::string& key, const Compiled& compiled) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace gtune
