#include "viewer/models/chart.hpp"

namespace gtune::viewer {

Axis axis_of_rows(const std::vector<std::string>& labels, std::string title) {
  Axis axis{.title = std::move(title),
            .range = Span{-0.6, static_cast<double>(labels.size()) - 0.4},
            .downward = true};
  for (const std::string& label : labels)
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), label});
  return axis;
}

}  // namespace gtune::viewer
