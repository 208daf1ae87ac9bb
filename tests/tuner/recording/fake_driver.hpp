#pragma once

#include <cstdint>
#include <optional>

namespace gtune {

/// The script of the fake driver.
struct FakeDriver {
  /// Lower addresses are the GPU's, and reading one crashes.
  static constexpr std::uint64_t kDeviceAddresses = 0x10000;

  std::uint64_t device_address = 0;
  std::uint64_t pinned_address = 1;  ///< All other host memory is pageable.
  std::size_t pinned_bytes = 0;
  std::size_t parameters = 1;  ///< Of every kernel. Each is a pointer.
  bool has_device_runtime = false;
  std::optional<std::uint32_t> fill_value;  ///< Of the last fill that was asked for.
};

FakeDriver& fake_driver();

}  // namespace gtune
