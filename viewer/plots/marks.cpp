#include "viewer/plots/marks.hpp"

#include <QFontMetricsF>
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "viewer/plots/text.hpp"

namespace gtune::viewer {
namespace {

// All are made for colour-blind readers: Okabe and Ito's for the parts of a call, Paul Tol's "muted" and
// "light" for variants, and five stops of viridis for heat.
constexpr std::array<QRgb, 7> kParts{0x0072b2, 0xe69f00, 0x56b4e9, 0x009e73, 0xcc79a7, 0xaab0b6, 0xd55e00};
constexpr std::array<QRgb, 9> kVariantsOnLight{0x332288, 0x44aa99, 0x999933, 0x882255, 0x117733,
                                               0xcc6677, 0x88ccee, 0xaa4499, 0xddcc77};
constexpr std::array<QRgb, 9> kVariantsOnDark{0x77aadd, 0x44bb99, 0xeedd88, 0xee8866, 0xaaaa00,
                                              0xffaabb, 0x99ddff, 0xdddddd, 0xbbcc33};
constexpr std::array<QRgb, 5> kHeat{0xfde725, 0x5ec962, 0x21918c, 0x3b528b, 0x440154};

QColor heat_at(double level) {
  const double place = (level > 0 ? std::min(level, 1.0) : 0) * (kHeat.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), kHeat.size() - 2);
  const auto mixed = [&](int (*channel)(QRgb)) {
    return static_cast<int>(std::lerp(channel(kHeat.at(below)), channel(kHeat.at(below + 1)),
                                      place - static_cast<double>(below)));
  };
  return {mixed(qRed), mixed(qGreen), mixed(qBlue)};
}

constexpr int kInset = 10;
/// For the button that saves the chart.
constexpr int kCornerWidth = 60;
constexpr double kRowHalfHeight = 0.42;
constexpr double kMostBarPixels = 46;

void paint_swatch(QPainter& painter, const Series& series, const Theme& theme, const QRectF& place) {
  const QColor colour = theme.of(series.colour);
  const Style style = series.style;
  if (style == Style::kArea)
    return painter.fillRect(QRectF{place.right() - 12, place.center().y() - 6, 12, 12}, colour);
  if (has_line(style)) {
    painter.setPen(line_pen(style, colour));
    painter.drawLine(QPointF{place.left(), place.center().y()}, QPointF{place.right(), place.center().y()});
  }
  if (!has_marker(style)) return;
  painter.setPen(QPen{colour, 1.3});
  painter.setBrush(is_hollow(style) ? theme.paper() : colour);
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

QColor Theme::of(const Colour& colour) const {
  switch (colour.ink) {
    case Ink::kRange:
      return {0xf0e442};
    case Ink::kPlain:
      return text();
    case Ink::kFaint:
      return dark ? QColor{0x5a626d} : QColor{0xc5cbd1};
    case Ink::kFailure:
      return rule();
    case Ink::kVariant:
      return {(dark ? kVariantsOnDark : kVariantsOnLight)
                  .at(static_cast<std::size_t>(colour.variant) % kVariantsOnLight.size())};
    case Ink::kHeat:
      return heat_at(colour.level);
    default:
      return {kParts.at(static_cast<std::size_t>(colour.ink))};
  }
}

QPalette Theme::palette() const {
  QPalette palette{desk(), desk()};
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, text());
    palette.setColor(QPalette::Disabled, role, of({Ink::kIdle}).darker(dark ? 150 : 110));
  }
  palette.setColor(QPalette::Base, paper());
  palette.setColor(QPalette::ToolTipBase, paper());
  palette.setColor(QPalette::AlternateBase, dark ? paper().lighter(118) : paper().darker(103));
  palette.setColor(QPalette::PlaceholderText, quiet_text());
  palette.setColor(QPalette::Mid, rule());
  palette.setColor(QPalette::Link, accent());
  palette.setColor(QPalette::Highlight, accent());
  palette.setColor(QPalette::HighlightedText, paper());
  return palette;
}

QColor text_on(const QColor& ground) {
  const double brightness = 0.299 * ground.redF() + 0.587 * ground.greenF() + 0.114 * ground.blueF();
  return brightness > 0.5 ? Qt::black : Qt::white;
}

QPainterPath marker_of(const Colour& colour) {
  QPainterPath path;
  const std::array<QPolygonF, 5> shapes{QPolygonF{}, QPolygonF{QRectF{-2.6, -2.6, 5.2, 5.2}},
                                        QPolygonF{{{0, -3.7}, {3.7, 0}, {0, 3.7}, {-3.7, 0}}},
                                        QPolygonF{{{0, -3.6}, {3.5, 2.6}, {-3.5, 2.6}}},
                                        QPolygonF{{{0, 3.6}, {3.5, -2.6}, {-3.5, -2.6}}}};
  const QPolygonF& shape = shapes.at(static_cast<std::size_t>(colour.variant) % shapes.size());
  shape.empty() ? path.addEllipse(QPointF{}, 3, 3) : path.addPolygon(shape);
  path.closeSubpath();
  return path;
}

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
    const double swatch = has_line(series.style) ? 24 : 12;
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
