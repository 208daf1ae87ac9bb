#pragma once

#include <QColor>
#include <QPainterPath>
#include <QPalette>

#include "viewer/models/chart.hpp"

namespace gtune::viewer {

struct Theme {
  bool dark = false;

  [[nodiscard]] QColor paper() const { return dark ? QColor{0x1e2126} : QColor{0xffffff}; }
  [[nodiscard]] QColor desk() const { return dark ? QColor{0x2a2e35} : QColor{0xf1f3f5}; }
  [[nodiscard]] QColor text() const { return dark ? QColor{0xe6e8eb} : QColor{0x1c2126}; }
  [[nodiscard]] QColor quiet_text() const { return dark ? QColor{0xa6adb7} : QColor{0x565f69}; }
  [[nodiscard]] QColor rule() const { return dark ? QColor{0x3c424b} : QColor{0xdfe3e7}; }
  [[nodiscard]] QColor accent() const { return dark ? QColor{0x6cb6ea} : QColor{0x0a66a8}; }

  [[nodiscard]] QColor of(const Colour& colour) const;
  [[nodiscard]] QPalette palette() const;
};

/// Black or white, whichever reads better.
QColor text_on(const QColor& ground);

/// Variants differ in shape as well as in colour. It is about 6 wide, around the origin.
QPainterPath marker_of(const Colour& colour);

}  // namespace gtune::viewer
