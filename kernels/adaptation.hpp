// Adapts a family's workload to a user's image or signal. Both `apply` and an exported library's program use
// this.
#pragma once

#include <functional>
#include <span>

#include "db/records/workload.hpp"

namespace gtune {

/// What a file says about its planes, beyond their size and type.
struct DataTraits {
  bool is_one_dimensional = false;  ///< An array with one axis, and not an image of one row.
  bool has_channels = false;        ///< The planes are the channels of one image.
  bool has_alpha = false;           ///< The last plane is the alpha channel.
  int max_value = 0;                ///< The value of white, where a PGM or PPM file has its own; else 0.
};

struct Adaptation {
  /// The workload that is reported, and for which a winner is chosen. Planes beyond its batch are left
  /// unchanged.
  Workload workload;
  /// These replace the workload's settings on the device.
  Values device_settings;
  /// If set, the host calls this function to complete the device's result.
  std::function<void(std::span<std::byte>)> finish;
  /// In the result, white is the largest value of the type, whatever value white had in the input.
  bool uses_full_range = false;

  [[nodiscard]] Workload on_device() const {
    Workload computed = workload;
    for (const auto& [name, value] : device_settings) computed.settings[name] = value;
    return computed;
  }
};

}  // namespace gtune
