#include "viewer/plots/marks.hpp"

#include <QFontMetricsF>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "viewer/plots/text.hpp"

namespace gtune::viewer {
namespace {

constexpr int kInset = 10;
/// For the button that saves the chart.
constexpr int kCornerWidth = 60;
constexpr double kRowHalfHeight = 0.42;
constexpr double kMostBarPixels = 46;

bool has_marker(Style style) { return style <= Style::kDashesWithRings; }

void paint_swatch(QPainter& painter, const Series& series, const Theme& theme, const QRectF& place) {
  const QColor colour = theme.of(series.colour);
  const Style style = series.style;
  if (style == Style::kArea)
    return painter.fillRect(QRectF{place.right() - 12, place.center().y() - 6, 12, 12}, colour);
  if (style != Style::kDots && style != Style::kRings) {
    painter.setPen(
        QPen{colour, 1.5,
             style == Style::kDashes || style == Style::kDashesWithRings ? Qt::DashLine : Qt::SolidLine});
    painter.drawLine(QPointF{place.left(), place.center().y()}, QPointF{place.right(), place.center().y()});
  }
  if (!has_marker(style)) return;
  painter.setPen(QPen{colour, 1.3});
  painter.setBrush(style == Style::kRings || style == Style::kDashesWithRings ? theme.paper() : colour);
  painter.drawPath(QTransform::fromScale(kMarkerScale, kMarkerScale)
                       .map(marker_of(series.colour))
                       .translated(place.center()));
}

/// A bar in a tall row stays slim. The cells of a map fill theirs.
QRectF rect_of(const Box& box, const Chart& chart, const Frame& frame) {
  QRectF rect = QRectF{QPointF{frame.x(box.x.low), frame.y(box.y.low)},
                       QPointF{frame.x(box.x.high), frame.y(box.y.high)}}
                    .normalized();
  if (chart.x.ticks.empty() && !chart.y.ticks.empty() && rect.height() > kMostBarPixels) {
    const double excess = (rect.height() - kMostBarPixels) / 2;
    rect.adjust(0, excess, 0, -excess);
  }
  return rect;
}

QRectF band_of(std::size_t row, const Frame& frame) {
  const double middle = frame.y(static_cast<double>(row));
  const double half =
      std::min(frame.y(static_cast<double>(row) + kRowHalfHeight) - middle, kMostBarPixels / 2);
  return {frame.area.left(), middle - half, frame.area.width(), 2 * half};
}

double microseconds_per_pixel(const Frame& frame) {
  return (frame.x_view.high - frame.x_view.low) / frame.area.width();
}

void paint_row(QPainter& painter, const Timeline& timeline, const std::vector<Patch>& patches,
               const Theme& theme, const Frame& frame, const QRectF& band) {
  constexpr double kLeastLabelPixels = 34;
  const QFontMetricsF metrics{painter.font()};
  QRectF pending;
  QColor pending_colour;
  const auto flush = [&] {
    if (pending.width() > 0) painter.fillRect(pending, pending_colour);
    pending = {};
  };
  for (const Patch& patch : patches) {
    const BarKind& kind = timeline.kinds[patch.bar->kind];
    const double left = std::floor(std::max(frame.x(patch.start_us), band.left()));
    const double width = std::floor(std::min(frame.x(patch.end_us), band.right())) - left;
    QColor colour = theme.of(kind.colour);
    if (patch.count > 1) colour.setAlphaF(static_cast<float>(0.4 + 0.2 * std::ceil(patch.busy_share * 3)));
    // Neighbouring boxes get a gap between them if they are wide enough.
    const QRectF rect{left, std::round(band.top()), width > 3 ? width - 1 : std::max(width, 1.0),
                      std::round(band.height())};
    if (colour == pending_colour && pending.width() > 0 && rect.left() <= pending.right()) {
      pending.setRight(std::max(pending.right(), rect.right()));
    } else {
      flush();
      pending = rect;
      pending_colour = colour;
    }
    if (width < kLeastLabelPixels || band.height() < metrics.height() - 2) continue;
    flush();
    painter.setPen(text_on(colour));
    painter.drawText(rect.adjusted(3, -2, 0, 2), Qt::AlignVCenter | Qt::TextSingleLine,
                     metrics.elidedText(shown(kind.name), Qt::ElideRight, width - 6));
  }
  flush();
}

}  // namespace

int paint_heading(QPainter* painter, const Chart& chart, const Theme& theme, const QFont& font, int width) {
  double top = kInset - 2;
  const auto write = [&](const std::string& text, const QFont& face, const QColor& colour, int room) {
    if (text.empty()) return;
    const QFontMetricsF metrics{face};
    // Cut to what three lines hold, so that a long name cannot push the plot out.
    const QString fitting = metrics.elidedText(shown(text).simplified(), Qt::ElideRight, 2.7 * room);
    const QRectF place =
        metrics.boundingRect(QRectF{kInset, top, 1.0 * room, 1000}, Qt::TextWordWrap, fitting);
    top = place.bottom() + 2;
    if (painter == nullptr) return;
    painter->setFont(face);
    painter->setPen(colour);
    painter->drawText(QRectF{kInset, place.top(), 1.0 * room, place.height()}, Qt::TextWordWrap, fitting);
  };
  QFont bold = font;
  bold.setBold(true);
  write(chart.title, bold, theme.text(), width - kInset - kCornerWidth);
  write(chart.caption, font, theme.quiet_text(), width - 2 * kInset);

  const QFontMetricsF metrics{font};
  std::set<std::string_view> named;
  double left = kInset;
  for (const Series& series : chart.series) {
    if (series.name.empty() || !named.insert(series.name).second) continue;
    const double swatch =
        series.style == Style::kArea || series.style == Style::kDots || series.style == Style::kRings ? 12
                                                                                                      : 24;
    const QString text = metrics.elidedText(shown(series.name), Qt::ElideRight, width / 2.0);
    const double length = swatch + 4 + metrics.horizontalAdvance(text);
    if (left > kInset && left + length > width - kInset)
      std::tie(left, top) = std::pair{kInset, top + metrics.height() + 1};
    if (painter != nullptr) {
      paint_swatch(*painter, series, theme, {left, top + 2, swatch, metrics.height()});
      painter->setFont(font);
      painter->setPen(theme.text());
      painter->drawText(QPointF{left + swatch + 4, top + 2 + metrics.ascent()}, text);
    }
    left += length + 11;
  }
  return static_cast<int>(top + (named.empty() ? 0 : metrics.height() + 2)) + kInset;
}

void paint_boxes(QPainter& painter, const Chart& chart, const Theme& theme, const Frame& frame) {
  const QFontMetricsF metrics{painter.font()};
  for (const Box& box : chart.boxes) {
    QRectF rect = rect_of(box, chart, frame);
    rect.setWidth(std::max(rect.width(), 1.0));
    rect.adjust(0, 0, rect.width() > 3 ? -1 : 0, rect.height() > 3 ? -1 : 0);
    const QColor colour = theme.of(box.colour);
    painter.fillRect(rect, colour);
    painter.setPen(text_on(colour));
    const QString label = shown(box.label);
    const bool has_label = !label.isEmpty() && metrics.horizontalAdvance(label) + 4 <= rect.width() &&
                           metrics.ascent() <= rect.height();
    if (has_label) painter.drawText(rect, Qt::AlignCenter | Qt::TextDontClip, label);
    if (box.corner.empty()) continue;
    const bool has_room =
        !has_label || rect.height() > 2.6 * metrics.height() ||
        rect.width() > metrics.horizontalAdvance(label + "  " + shown(box.corner + box.corner));
    has_room ? painter.drawText(rect.adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignTop, shown(box.corner))
             : painter.fillRect(QRectF{rect.right() - 5, rect.top(), 5, 5}, text_on(colour));
  }
  painter.setBrush(Qt::NoBrush);
  for (const Box& box : chart.boxes) {
    if (!box.target.selected) continue;
    painter.setPen(QPen{theme.of({Ink::kHiddenCopies}), 2.5});
    painter.drawRect(rect_of(box, chart, frame).adjusted(0.5, 0.5, -1.5, -1.5));
  }
}

void paint_timeline(QPainter& painter, const Timeline& timeline, const Theme& theme, const Frame& frame) {
  for (std::size_t row = 0; row < timeline.rows.size(); ++row) {
    const QRectF band = band_of(row, frame);
    if (!band.intersects(frame.area)) continue;
    paint_row(painter, timeline, patches_of(timeline.rows[row], frame.x_view, microseconds_per_pixel(frame)),
              theme, frame, band);
  }
}

void paint_notes(QPainter& painter, const Chart& chart, const Theme& theme, const Frame& frame) {
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen{theme.of({Ink::kHiddenCopies}), 2});
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      const QPointF place{frame.x(point.x), frame.y(point.y)};
      if (point.target.selected && frame.area.contains(place)) painter.drawEllipse(place, 8, 8);
    }
  }
  const QFontMetricsF metrics{painter.font()};
  painter.setPen(theme.text());
  QColor halo = theme.paper();
  halo.setAlphaF(0.93F);
  std::vector<QRectF> taken;
  for (const Note& note : chart.notes) {
    const QString text = shown(note.text);
    const QPointF at{frame.x(note.x), frame.y(note.y)};
    if (!frame.area.adjusted(-2, -2, 2, 2).contains(at)) continue;
    if (note.side == Note::Side::kAlong) {
      painter.save();
      painter.translate(at);
      painter.rotate(std::atan2(frame.y(note.y * 2) - at.y(), frame.x(note.x * 2) - at.x()) * 180 /
                     std::numbers::pi);
      painter.drawText(QPointF{6, -5}, text);
      painter.restore();
      continue;
    }
    QRectF place{0, 0, metrics.horizontalAdvance(text) + 2, metrics.ascent()};
    const double gap = chart.boxes.empty() ? 11 : 5;
    place.moveCenter(at + (note.side == Note::Side::kAbove ? QPointF{0, -place.height() / 2 - 6}
                                                           : QPointF{place.width() / 2 + gap, 0}));
    if (place.right() > frame.area.right())
      place.moveRight(note.side == Note::Side::kAbove ? frame.area.right() : at.x() - gap);
    place.moveLeft(std::max(place.left(), frame.area.left() + 2));
    if (std::ranges::any_of(
            taken, [&](const QRectF& other) { return other.adjusted(-2, 0, 2, 0).intersects(place); }))
      continue;
    taken.push_back(place);
    painter.fillRect(place, halo);
    painter.drawText(place, Qt::AlignCenter | Qt::TextDontClip, text);
  }
}

Target target_at(const Chart& chart, const Frame& frame, QPointF place) {
  if (!frame.area.contains(place)) return {};
  const Target* nearest = nullptr;
  double least_pixels = 9;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      const double pixels = std::hypot(frame.x(point.x) - place.x(), frame.y(point.y) - place.y());
      if (!point.target.tip.empty() && pixels < least_pixels)
        std::tie(nearest, least_pixels) = std::pair{&point.target, pixels};
    }
  }
  if (nearest != nullptr) return *nearest;
  for (const Box& box : chart.boxes) {
    if (rect_of(box, chart, frame).contains(place)) return box.target;
  }
  for (std::size_t row = 0; chart.timeline && row < chart.timeline->rows.size(); ++row) {
    if (!band_of(row, frame).contains(place)) continue;
    const double pixel_us = microseconds_per_pixel(frame);
    const double time_us = frame.x_view.low + (place.x() - frame.area.left()) * pixel_us;
    for (const double reach_us : {0.0, 3 * pixel_us}) {
      const auto patches =
          patches_of(chart.timeline->rows[row], {time_us - reach_us, time_us + reach_us}, pixel_us);
      if (!patches.empty()) return {tip_of(*chart.timeline, patches[patches.size() / 2])};
    }
  }
  return {};
}

}  // namespace gtune::viewer
