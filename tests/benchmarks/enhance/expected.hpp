#pragma once

#include <vector>

namespace exported {

/// The default chain, written out here since a benchmark links none of gtune's libraries.
std::vector<unsigned char> smoothed_and_equalized(std::vector<unsigned char> frame, int width, int height);

}  // namespace exported
