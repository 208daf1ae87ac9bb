#include "kernels/enhance/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/errors.hpp"
#include "common/phrases.hpp"
#include "kernels/conv/filter_setting.hpp"
#include "kernels/enhance/cpu/enhance_cpu.hpp"
#include "kernels/number_table.hpp"

namespace gtune::enhance {
namespace {

constexpr const char* kSmooth = "smooth";
constexpr std::string_view kGamma = "gamma:";
constexpr const char* kCurveForms = "equalize, stretch, gamma:G, or a file of 256 values from 0 to 255";

[[noreturn]] void refuse(const std::string& text, const std::string& cause) {
  throw InputError{
      fmt::format("curve cannot be '{}'; {}", text.starts_with('[') ? brief(text) : text, cause)};
}

double exponent_in(const std::string& text) {
  double exponent = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + kGamma.size(), end, exponent);
  if (parsed.ptr != end || Curve::gamma(exponent).rule == Rule::kInvalid)
    refuse(text, "in gamma:G, G is a number above 0");
  return exponent;
}

Table table_from(const std::string& text, const NumberTable& numbers) {
  const std::vector<double>& values = numbers.values;
  if (values.size() != kBins || std::min(numbers.rows, numbers.columns) != 1) {
    refuse(text, fmt::format("it has {} of {}, but a curve is one row or one column of 256 values",
                             counted(numbers.rows, "row"), numbers.columns));
  }
  Table table{};
  for (unsigned level = 0; level < kBins; ++level) {
    const double entry = std::round(values[level]);
    if (entry < 0 || entry > 255)
      refuse(text, fmt::format("its value for level {} is {}, outside 0 to 255", level, values[level]));
    table[level] = static_cast<unsigned char>(entry);
  }
  const auto is_fraction = [](double value) { return value != std::round(value); };
  if (std::ranges::max(values) <= 1 && std::ranges::any_of(values, is_fraction))
    refuse(text, "its values lie from 0 to 1, which would give black; multiply them by 255");
  return table;
}

/// A file's values are stored in brackets.
std::optional<Curve> curve_in(const std::string& text) {
  if (text == "equalize") return Curve::equalize();
  if (text == "stretch") return Curve::stretch();
  if (text.starts_with(kGamma)) return Curve::gamma(exponent_in(text));
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  return Curve::fixed(table_from(text, parse_number_table(text.substr(1, text.size() - 2), "the curve")));
}

/// The value of `curve` that holds this table.
std::string stored_text(const Table& table) {
  std::string stored = "[";
  for (const int entry : table) stored += std::to_string(entry) + ' ';
  stored.back() = ']';
  return stored;
}

std::string read_curve(const std::string& text) {
  if (text.starts_with(kGamma)) return fmt::format("{}{}", kGamma, exponent_in(text));
  const std::optional<Curve> curve = curve_in(text);
  if (curve && curve->rule != Rule::kFixed) return text;
  std::error_code error;
  if (!curve && !std::filesystem::exists(text, error) && !error)
    refuse(text, fmt::format("there is no such file, and a curve is {}", kCurveForms));
  if (curve) return stored_text(curve->table);
  // A curve may start with 0, 1, 2 as labels do, so labels are removed only from a table of another size.
  const NumberTable numbers = read_number_table(text);
  return stored_text(
      table_from(text, numbers.values.size() == kBins ? numbers : without_labels(numbers, "'" + text + "'")));
}

/// Applies one curve to all planes on the host. The kernels make a curve for each plane, which would change
/// the colours.
void apply_one_curve(const Curve& curve, std::span<std::byte> planes) {
  Counts counts{};
  for (const std::byte level : planes) ++counts[std::to_integer<std::size_t>(level)];
  const Table table = table_of(curve, counts);
  for (std::byte& level : planes) level = std::byte{table[std::to_integer<std::size_t>(level)]};
}

Table gamma_table(double exponent, int white) {
  Table table{};
  for (unsigned level = 0; level < kBins; ++level) {
    const double brightness = std::min(1.0, static_cast<double>(level) / white);
    table[level] = static_cast<unsigned char>(std::lround(255 * std::pow(brightness, exponent)));
  }
  return table;
}

}  // namespace

std::vector<Setting> chain_settings() {
  Setting filter = conv::filter_setting(kSmooth);
  filter.summary = "smooth's mean of five pixels, or taps as conv takes them";
  filter.forms = fmt::format("{}, {}", kSmooth, filter.forms);
  filter.read = [read_taps = filter.read](const std::string& text) {
    return text == kSmooth ? text : read_taps(text);
  };
  return {filter,
          conv::border_setting(Chain{}.border),
          {"rounds", "how often the filter is applied", Chain{}.rounds, {}, 0, kMaxRounds},
          {.name = "curve",
           .summary = "what each grey level becomes after the filter",
           .default_value = "equalize",
           .read = read_curve,
           .forms = kCurveForms}};
}

Problem problem_of(const Workload& workload) {
  const std::string text = conv::setting_text(workload, "curve");
  const std::optional<Curve> curve = curve_in(text);
  if (!curve) refuse(text, "a stored curve is equalize, stretch, gamma:G or 256 values in brackets");
  Chain chain{
      {}, conv::border_of(workload), static_cast<int>(integer_or(workload.settings, "rounds", 0)), *curve};
  if (conv::setting_text(workload, "filter") != kSmooth) chain.filter = conv::filter_of(workload);
  return {static_cast<int>(workload.size.width()), static_cast<int>(workload.size.height()),
          std::move(chain)};
}

Adaptation adapted(const Workload& workload, const DataTraits& data) {
  const Problem problem = problem_of(workload);
  Adaptation adaptation = problem.chain.filter ? conv::adapted(workload, data) : Adaptation{workload};
  adaptation.uses_full_range = true;
  if (data.has_alpha) --adaptation.workload.batch;
  if (const std::string curve = conv::setting_text(workload, "curve");
      curve.starts_with(kGamma) && data.max_value != 0)
    adaptation.device_settings["curve"] = stored_text(gamma_table(exponent_in(curve), data.max_value));
  if (data.has_channels && adaptation.workload.batch > 1 && problem.needs_histogram()) {
    adaptation.device_settings["curve"] = stored_text(Curve::gamma(1).table);
    adaptation.finish = std::bind_front(apply_one_curve, problem.chain.curve);
  }
  return adaptation;
}

}  // namespace gtune::enhance
