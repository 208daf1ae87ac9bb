#pragma once

#include "kernels/elements.hpp"
#include "tuner/images/image.hpp"

namespace gtune {

/// Grey for one plane, else colour.
inline Image noise_image(std::int64_t width, std::int64_t height, std::int64_t planes,
                         ElementType precision) {
  return {width,
          height,
          planes,
          precision,
          random_elements(precision, static_cast<std::size_t>(width * height * planes), 7),
          {planes == 1 ? Axes::kGrey : Axes::kColour}};
}

}  // namespace gtune
