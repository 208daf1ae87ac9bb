// All of a chart that QCustomPlot has no plottable for.
#pragma once

#include <QPainter>
#include <functional>

#include "viewer/models/timeline.hpp"
#include "viewer/plots/theme.hpp"

namespace gtune::viewer {

/// Where a chart's data lies on the screen.
struct Frame {
  QRectF area;
  Span x_view;
  std::function<double(double)> x;
  std::function<double(double)> y;
};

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
