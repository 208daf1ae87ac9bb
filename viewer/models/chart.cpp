#include "viewer/models/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gtune::viewer {
namespace {

/// With as many decimals as steps of this size need. `largest` chooses the unit.
std::string label_of(double value, Quantity quantity, double step, double largest) {
  double scale = 1;
  const char* unit = quantity == Quantity::kRatio ? "x" : "";
  if (quantity == Quantity::kShare) std::tie(scale, unit) = std::pair{0.01, "%"};
  if (quantity == Quantity::kMicroseconds) {
    std::tie(scale, unit) = largest >= 1e6   ? std::pair{1e6, " s"}
                            : largest >= 1e3 ? std::pair{1e3, " ms"}
                            : largest >= 1   ? std::pair{1.0, " µs"}
                                             : std::pair{1e-3, " ns"};
  }
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step / scale) - 1e-6)));
  return fmt::format("{:.{}f}{}", value / scale + 0.0, decimals, unit);
}

std::vector<Tick> even_ticks(Quantity quantity, Span view, int most) {
  const double least_step = (view.high - view.low) / most;
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  double step = decade * (least_step <= decade       ? 1
                          : least_step <= 2 * decade ? 2
                          : least_step <= 5 * decade ? 5
                                                     : 10);
  if (quantity == Quantity::kNumber && view.high - view.low > 2) step = std::max(step, 1.0);
  std::vector<Tick> ticks;
  const double first = std::ceil(view.low / step - 1e-9);
  for (int i = 0; i <= most && (first + i) * step <= view.high + step * 1e-9; ++i)
    ticks.push_back({(first + i) * step, label_of((first + i) * step, quantity, step, view.high)});
  return ticks;
}

std::vector<Tick> logarithmic_ticks(Quantity quantity, Span view, int most) {
  const double decades = std::log10(view.high / view.low);
  const std::vector<double> multiples = decades * 3 <= most   ? std::vector<double>{1, 2, 5}
                                        : decades * 2 <= most ? std::vector<double>{1, 3}
                                                              : std::vector<double>{1};
  const int stride = static_cast<int>(std::ceil(decades / most));
  std::vector<Tick> ticks;
  for (int power = static_cast<int>(std::floor(std::log10(view.low) / stride)) * stride;
       std::pow(10, power) <= view.high; power += stride) {
    for (const double multiple : multiples) {
      const double value = multiple * std::pow(10, power);
      if (value >= view.low && value <= view.high)
        ticks.push_back({value, label_of(value, quantity, std::pow(10, power), value)});
    }
  }
  return ticks;
}

Span padded(Span data, const Axis& axis) {
  if (axis.range && axis.range->high > axis.range->low) return *axis.range;
  if (data.low > data.high) return {1, 10};
  if (axis.logarithmic) {
    const double margin = std::max(std::pow(data.high / data.low, 0.08), 1.04);
    return {data.low / margin, data.high * margin};
  }
  const double margin =
      data.high > data.low ? (data.high - data.low) * 0.08 : std::max(std::abs(data.high) * 0.05, 1e-3);
  return {data.low - margin, data.high + margin};
}

}  // namespace

std::vector<Tick> ticks_for(const Axis& axis, Span view, int most) {
  most = std::max(most, 2);
  if (!axis.ticks.empty()) {
    std::vector<Tick> ticks = axis.ticks;
    std::erase_if(ticks, [&](const Tick& tick) { return tick.at < view.low || tick.at > view.high; });
    const std::size_t stride =
        (ticks.size() + static_cast<std::size_t>(most) - 1) / static_cast<std::size_t>(most);
    for (std::size_t i = 0; i < ticks.size(); ++i) {
      if (i % stride != 0) ticks[i].label.clear();
    }
    return ticks;
  }
  if (!std::isfinite(view.high - view.low) || view.high <= view.low) return {};
  const bool is_wide = axis.logarithmic && view.low > 0 && view.high / view.low > 9;
  return is_wide ? logarithmic_ticks(axis.quantity, view, most) : even_ticks(axis.quantity, view, most);
}

std::pair<Span, Span> full_view(const Chart& chart) {
  Span x{HUGE_VAL, -HUGE_VAL};
  Span y = x;
  const auto widen = [](Span& span, const Axis& axis, double value) {
    if (std::isfinite(value) && (value > 0 || !axis.logarithmic))
      span = {std::min(span.low, value), std::max(span.high, value)};
  };
  const auto include = [&](double at_x, double at_y) {
    widen(x, chart.x, at_x);
    widen(y, chart.y, at_y);
  };
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) include(point.x, point.y);
  }
  for (const Box& box : chart.boxes) {
    include(box.x.low, box.y.low);
    include(box.x.high, box.y.high);
  }
  return {padded(x, chart.x), padded(y, chart.y)};
}

Axis axis_of_rows(const std::vector<std::string>& labels, std::string title) {
  Axis axis{.title = std::move(title),
            .range = Span{-0.6, static_cast<double>(labels.size()) - 0.4},
            .downward = true};
  for (const std::string& label : labels)
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), label});
  return axis;
}

}  // namespace gtune::viewer
