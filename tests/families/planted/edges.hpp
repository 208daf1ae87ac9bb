#pragma once

namespace gtune::planted {

/// A set of an image's edges is a sum of these.
constexpr int kLeft = 1;
constexpr int kRight = 2;
constexpr int kTop = 4;
constexpr int kBottom = 8;
constexpr int kAllEdges = kLeft + kRight + kTop + kBottom;

}  // namespace gtune::planted
