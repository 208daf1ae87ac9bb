#include "kernels/conv/adaptation.hpp"

#include "kernels/conv/filter_setting.hpp"

namespace gtune::conv {
namespace {

Filter column_sums(const Filter& filter) {
  Filter row{filter.width, 1, std::vector<double>(filter.width)};
  for (std::size_t at = 0; at < filter.taps.size(); ++at) row.taps[at % row.taps.size()] += filter.taps[at];
  return row;
}

}  // namespace

Adaptation adapted(const Workload& workload, const DataTraits& data) {
  Adaptation adaptation{workload};
  Value& setting = adaptation.workload.settings.at("filter");
  Filter filter = filter_of(workload);
  const bool crosses_row =
      workload.size.height() == 1 && workload.size.width() > 1 && filter.width == 1 && filter.height > 1;
  const bool crosses_column =
      workload.size.width() == 1 && workload.size.height() > 1 && filter.height == 1 && filter.width > 1;
  if (crosses_row || crosses_column) {
    std::swap(filter.width, filter.height);
    setting = stored_text(filter);
  } else if (data.is_one_dimensional && is_blur(setting) && border_of(workload) == Border::kZero) {
    // A signal has no rows of zeros above and below it to absorb the rest of the filter's weight.
    setting = stored_text(column_sums(filter));
  }
  return adaptation;
}

}  // namespace gtune::conv
