#include "kernels/conv/filter_setting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>

#include "common/errors.hpp"
#include "kernels/number_table.hpp"

namespace gtune::conv {
namespace {

using Text = std::string_view;

constexpr Text kGaussian = "gaussian:";
constexpr Text kBox = "box:";
constexpr Text kRandom = "random:";
constexpr const char* kForms =
    "gaussian:SIGMA, box:N, a matrix such as [1 2 1; 2 4 2; 1 2 1]/16, a file, or random:WxH for test taps";

[[noreturn]] void refuse(Text text, const std::string& cause) {
  throw InputError{fmt::format("filter cannot be '{}'; {}", brief(std::string{text}), cause)};
}

std::optional<double> number_of(Text text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// The dimensions are doubles, which can hold whatever was typed until it has been checked.
struct Shape {
  double width = 0;
  double height = 0;
};

std::optional<Shape> shape_in(Text text) {
  const std::size_t cross = text.find('x');
  if (cross == Text::npos || text.find_first_not_of("0123456789x") != Text::npos) return std::nullopt;
  const auto width = number_of(text.substr(0, cross));
  const auto height = number_of(text.substr(cross + 1));
  return width && height ? std::optional{Shape{*width, *height}} : std::nullopt;
}

Filter empty_filter(Text text, const Shape& shape) {
  if (std::min(shape.width, shape.height) < 1 || std::max(shape.width, shape.height) > kMaxFilterSide ||
      shape.width * shape.height > kMaxTaps) {
    refuse(text, fmt::format("it is {}x{}, but a filter has 1 to {} taps a side and at most {} in all",
                             shape.width, shape.height, kMaxFilterSide, kMaxTaps));
  }
  return {static_cast<int>(shape.width), static_cast<int>(shape.height), {}};
}

/// The taps are positive and sum to 1, so that bytes do not saturate. None is so small that a test would miss
/// its loss.
Filter random_filter(Text text, const Shape& shape) {
  constexpr std::uint64_t kSeed = 21;  // Even its shortest filters are far from symmetric.
  Filter filter = empty_filter(text, shape);
  for (int at = 0; at < filter.width * filter.height; ++at)
    filter.taps.push_back(0.25 + random_unit(kSeed, at));
  const double total = std::accumulate(filter.taps.begin(), filter.taps.end(), 0.0);
  for (double& tap : filter.taps) tap /= total;
  return filter;
}

Filter filter_from(Text text, const NumberTable& table, double divisor) {
  Filter filter = empty_filter(text, {static_cast<double>(table.columns), static_cast<double>(table.rows)});
  for (const double value : table.values) {
    const double tap = value == 0 ? 0 : value / divisor;  // -0 would give the same filter a second name.
    if (std::abs(tap) > std::numeric_limits<float>::max())
      refuse(text, fmt::format("the tap {} is beyond the range of f32", tap));
    filter.taps.push_back(tap);
  }
  return filter;
}

double sigma_in(Text text) {
  const auto sigma = number_of(text.substr(kGaussian.size()));
  if (!sigma || *sigma <= 0 || *sigma > kMaxSigma)
    refuse(text, fmt::format("in gaussian:SIGMA, SIGMA is above 0 and at most {}", kMaxSigma));
  return *sigma;
}

bool is_matrix(Text text) {
  return text.starts_with('[') || (text.find('[') != Text::npos && shape_in(text.substr(0, text.find('['))));
}

/// [WxH] '[' rows ']' ['/' divisor]
Filter matrix_filter(Text text) {
  const std::size_t open = text.find('[');
  const std::size_t close = text.find(']');
  if (close == Text::npos)
    refuse(text, "its ] is missing; put the matrix in quotes, with spaces between numbers");
  Text rest = text.substr(close + 1);
  while (rest.starts_with(' ')) rest.remove_prefix(1);
  const double divisor = rest.starts_with('/') ? number_of(rest.substr(1)).value_or(0) : 1;
  if (divisor == 0 || (!rest.empty() && rest[0] != '/'))
    refuse(text, "only / and a number other than 0 may follow the ]");

  std::string lines;
  for (const char c : text.substr(open + 1, close - open - 1)) {
    lines += c == ';' ? '\n' : c;
    if (c == ',') lines += ' ';  // Here a comma always separates two numbers.
  }
  const std::string source = fmt::format("the filter '{}'", brief(std::string{text}));
  Filter filter = filter_from(text, parse_number_table(lines, source), divisor);
  const auto stated = shape_in(text.substr(0, open));
  if (stated && (stated->width != filter.width || stated->height != filter.height))
    refuse(text, fmt::format("its matrix is {}x{}", filter.width, filter.height));
  return filter;
}

/// box:N or box:WxH
Filter box_filter(Text text) {
  const std::string size{text.substr(kBox.size())};
  const auto shape = shape_in(size.find('x') == Text::npos ? size + 'x' + size : size);
  if (!shape) refuse(text, "in box:N or box:WxH, the sizes are integers");
  Filter filter = empty_filter(text, *shape);
  const int taps = filter.width * filter.height;
  filter.taps.assign(static_cast<std::size_t>(taps), 1.0 / taps);
  return filter;
}

std::string size_text(const Filter& filter) { return fmt::format("{}x{}", filter.width, filter.height); }

std::string read_filter(const std::string& text) {
  const bool is_random = text.starts_with(kRandom);
  if (const auto shape = shape_in(Text{text}.substr(is_random ? kRandom.size() : 0)))
    return size_text(empty_filter(text, *shape));
  if (is_random) refuse(text, "in random:WxH, the sizes are integers");
  if (text.starts_with(kGaussian)) return fmt::format("{}{}", kGaussian, sigma_in(text));
  if (text.starts_with(kBox)) {
    const Filter box = box_filter(text);
    return fmt::format("{}{}", kBox, box.width == box.height ? std::to_string(box.width) : size_text(box));
  }
  if (is_matrix(text)) return stored_text(matrix_filter(text));
  std::error_code error;
  if (!std::filesystem::exists(text, error) && !error)
    refuse(text, fmt::format("there is no such file, and a filter is {}", kForms));
  return stored_text(filter_from(text, without_labels(read_number_table(text), "'" + text + "'"), 1));
}

void refuse_random_taps(const std::string& text) {
  if (!shape_in(text)) return;
  throw InputError{
      fmt::format("filter={0} means random taps, which are for timing; write box:{0} for a mean, or "
                  "random:{0} if you want them",
                  text)};
}

Filter column_sums(const Filter& filter) {
  Filter row{filter.width, 1, std::vector<double>(filter.width)};
  for (std::size_t at = 0; at < filter.taps.size(); ++at) row.taps[at % row.taps.size()] += filter.taps[at];
  return row;
}

}  // namespace

Setting filter_setting(const std::string& default_value) {
  return {.name = "filter",
          .summary = "the taps, which are flipped as conv2 flips them",
          .default_value = default_value,
          .read = read_filter,
          .forms = kForms,
          .refuse_test_data = [default_value](const std::optional<std::string>& typed) {
            if (typed) return refuse_random_taps(*typed);
            if (shape_in(default_value))
              throw InputError{fmt::format("name a filter, as in --set filter=gaussian:2; it is {}", kForms)};
          }};
}

Setting border_setting(Border default_value) {
  constexpr auto kNames = names_of(Border{});
  return {.name = "border",
          .summary = "what lies outside the image; gaussian and box filters replicate unless told",
          .default_value = std::string{name(default_value)},
          .choices = {kNames.begin(), kNames.end()},
          .default_for = [default_value](const Values& settings) {
            return std::string{name(is_blur(settings.at("filter")) ? Border::kReplicate : default_value)};
          }};
}

bool is_blur(const Value& filter) {
  const std::string text = to_text(filter);
  return text.starts_with(kGaussian) || text.starts_with(kBox);
}

std::string stored_text(const Filter& filter) {
  std::string text = size_text(filter) + '[';
  for (std::size_t at = 0; at < filter.taps.size(); ++at)
    text += fmt::format("{}{}", filter.taps[at], (at + 1) % filter.width == 0 ? ';' : ' ');
  text.back() = ']';
  return text;
}

std::string setting_text(const Workload& workload, const std::string& name) {
  const auto found = workload.settings.find(name);
  if (found == workload.settings.end()) throw InputError{"the setting " + name + " is missing"};
  return to_text(found->second);
}

Filter filter_of(const Workload& workload) {
  const std::string text = setting_text(workload, "filter");
  if (const auto shape = shape_in(text)) return random_filter(text, *shape);
  if (text.starts_with(kGaussian)) return gaussian(sigma_in(text));
  if (text.starts_with(kBox)) return box_filter(text);
  if (!is_matrix(text)) refuse(text, "a stored filter is WxH, gaussian:SIGMA, box:N or a matrix");
  // A sweep asks many times for each trial, and the largest matrix is more than a megabyte of text.
  thread_local std::pair<std::string, Filter> latest;
  if (latest.first != text) latest = {text, matrix_filter(text)};
  return latest.second;
}

Border border_of(const Workload& workload) {
  const std::string text = setting_text(workload, "border");
  const auto border = from_name<Border>(text);
  if (!border) throw InputError{"there is no border '" + text + "'"};
  return *border;
}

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
