#include "viewer/plots/theme.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

}  // namespace gtune::viewer
