// The colours and markers of a chart, and all of a chart that QCustomPlot has no plottable for.
#pragma once

#include <QColor>
#include <QPainter>
#include <QPainterPath>
#include <QPalette>
#include <functional>

#include "viewer/models/chart.hpp"
#include "viewer/models/timeline.hpp"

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

/// Where a chart's data lies on the screen.
struct Frame {
  QRectF area;
  Span x_view;
  std::function<double(double)> x;
  std::function<double(double)> y;
};

constexpr bool has_marker(Style style) { return style <= Style::kDashesWithRings; }
constexpr bool has_line(Style style) {
  return style != Style::kDots && style != Style::kRings && style != Style::kArea;
}
constexpr bool is_hollow(Style style) { return style == Style::kRings || style == Style::kDashesWithRings; }
inline QPen line_pen(Style style, const QColor& colour) {
  return {colour, 1.5,
          style == Style::kDashes || style == Style::kDashesWithRings ? Qt::DashLine : Qt::SolidLine};
}

constexpr double kMarkerScale = 1.3;

/// The title, the caption and the key. It gives their height, and with no painter only that.
int paint_heading(QPainter* painter, const Chart& chart, const Theme& theme, const QFont& font, int width);

void paint_boxes(QPainter& painter, const Chart& chart, const Theme& theme, const Frame& frame);
void paint_timeline(QPainter& painter, const Timeline& timeline, const Theme& theme, const Frame& frame);
/// And a ring around each selected point.
void paint_notes(QPainter& painter, const Chart& chart, const Theme& theme, const Frame& frame);

/// Empty if nothing is there.
Target target_at(const Chart& chart, const Frame& frame, QPointF place);

}  // namespace gtune::viewer
