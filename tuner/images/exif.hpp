#pragma once

#include <string_view>

namespace gtune {

/// The steps, in this order, that turn a stored picture upright.
struct Orientation {
  bool transposed = false;
  bool mirrored = false;  ///< Left to right.
  bool upside_down = false;
};

/// From the TIFF structure in a JPEG's EXIF segment. A missing or damaged tag means upright, as in viewers.
Orientation exif_orientation(std::string_view tiff);

}  // namespace gtune
