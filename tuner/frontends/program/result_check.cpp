#include "tuner/frontends/program/result_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "common/files.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "profiler/capture/launches/recorded_launch.hpp"

namespace gtune::program {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
/// A larger mean difference is not a matter of rounding, or the type is another one.
constexpr double kMostRounding = 1e-3;
/// A few runs do not show the whole scatter.
constexpr double kScatterMargin = 2;

template <class Real>
Distance distance_as(std::string_view first, std::string_view second) {
  const std::size_t count = first.size() / sizeof(Real);
  if (first.size() != second.size() || count == 0 ||
      first.substr(count * sizeof(Real)) != second.substr(count * sizeof(Real)))
    return {kUnbounded, kUnbounded};
  Distance distance;
  double magnitude = 0;
  for (std::size_t at = 0; at < count * sizeof(Real); at += sizeof(Real)) {
    Real a = 0;
    Real b = 0;
    std::memcpy(&a, &first[at], sizeof a);
    std::memcpy(&b, &second[at], sizeof b);
    if (std::isfinite(a)) magnitude = std::max<double>(magnitude, std::abs(a));
    if (a == b || first.substr(at, sizeof a) == second.substr(at, sizeof b)) continue;
    const double difference = std::abs(double{a} - double{b});
    if (!std::isfinite(difference)) return {kUnbounded, kUnbounded};
    distance.largest = std::max(distance.largest, difference);
    distance.mean += difference / std::max<double>(std::abs(a), std::abs(b)) / static_cast<double>(count);
  }
  if (distance.largest > 0) distance.largest /= magnitude;
  return distance;
}

Distance larger(const Distance& a, const Distance& b) {
  return {std::max(a.largest, b.largest), std::max(a.mean, b.mean)};
}

std::string saved(const SurveyedRun& run, std::size_t download) {
  return read_or_empty(run.folder().file_of(run.survey.downloads.at(download)));
}

Distance distance_between(std::string_view first, std::string_view second, bool is_double) {
  return is_double ? distance_as<double>(first, second) : distance_as<float>(first, second);
}

/// Threads may download in any order.
std::vector<Download> sorted_downloads(const SurveyedRun& run) {
  std::vector<Download> downloads = run.survey.downloads;
  std::ranges::sort(downloads);
  return downloads;
}

bool have_same_sizes(const SurveyedRun& a, const SurveyedRun& b) {
  return std::ranges::equal(a.survey.downloads, b.survey.downloads, {}, &Download::bytes, &Download::bytes);
}

/// Programs print times and sizes, so this leaves out every word with a digit, and the units of time.
std::string words_in(const std::string& output) {
  std::string words;
  for (const std::string_view word : split_at(output, " \t\r\n,:;=()[]")) {
    const bool is_unit = word == "s" || word == "ms" || word == "us" || word == "µs" || word == "ns";
    if (!is_unit && word.find_first_of("0123456789") == std::string_view::npos)
      words.append(word).append(" ");
  }
  return words;
}

[[noreturn]] void refuse_as_unsteady(const std::string& what) {
  throw InputError{
      "the original program's runs differ in " + what +
      ", so gtune cannot tell a right result from a wrong one; fix the program's random seed, or name "
      "your own test with --check"};
}

}  // namespace

ResultCheck::ResultCheck(std::vector<const SurveyedRun*> originals, bool has_own_check)
    : originals_{std::move(originals)}, has_own_check_{has_own_check} {
  const SurveyedRun& first = *originals_.at(0);
  const auto all_agree = [&](const auto& on) {
    const auto own = on(first);
    return std::ranges::all_of(originals_, [&](const SurveyedRun* run) { return on(*run) == own; });
  };
  if (!all_agree([](const SurveyedRun& run) { return run.command.ending.exit_status; }))
    throw InputError{
        "the original program's runs end with different statuses; it must be able to run many times in a "
        "row"};
  if (has_own_check) return;
  if (all_agree([](const SurveyedRun& run) { return words_in(run.command.output); }))
    words_ = words_in(first.command.output);
  if (all_agree(sorted_downloads)) return;
  if (!all_agree([&](const SurveyedRun& run) { return have_same_sizes(first, run); }))
    refuse_as_unsteady("the number or the sizes of their downloads");
  for (std::size_t i = 0; i < first.survey.downloads.size(); ++i) {
    if (!all_agree([&](const SurveyedRun& run) { return run.survey.downloads[i]; })) measure_scatter(i);
  }
  share_scatter_of_sums();
}

/// A few numbers may be equal in a few runs by chance, so small downloads of one size share their scatter.
void ResultCheck::share_scatter_of_sums() {
  constexpr std::int64_t kMostBytes = 256;
  const std::vector<Download>& downloads = originals_[0]->survey.downloads;
  std::map<std::int64_t, Scatter> by_size;
  for (const auto& [download, scatter] : scatter_) {
    if (downloads[download].bytes > kMostBytes) continue;
    Distance& most = by_size.try_emplace(downloads[download].bytes, scatter).first->second.most;
    most = larger(most, scatter.most);
  }
  for (std::size_t i = 0; i < downloads.size(); ++i) {
    if (by_size.contains(downloads[i].bytes)) scatter_[i] = by_size.at(downloads[i].bytes);
  }
}

void ResultCheck::measure_scatter(std::size_t download) {
  std::vector<std::string> contents;
  for (const SurveyedRun* run : originals_) contents.push_back(saved(*run, download));
  for (const bool is_double : {false, true}) {
    Scatter scatter{is_double};
    for (std::size_t i = 0; i < contents.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        scatter.most = larger(scatter.most, distance_between(contents[i], contents[j], is_double));
      }
    }
    if (scatter.most.mean > kMostRounding || scatter.most.largest > kMostRounding) continue;
    scatter_[download] = scatter;
    return;
  }
  refuse_as_unsteady(fmt::format(
      "download {} ({}) {}", download + 1, format_bytes(originals_[0]->survey.downloads[download].bytes),
      contents[0].empty() ? "after more data than gtune keeps" : "by more than rounding"));
}

std::string ResultCheck::fault_in_downloads(const SurveyedRun& run) const {
  const SurveyedRun& first = *originals_[0];
  const std::vector<Download>& wanted = first.survey.downloads;
  const auto largest = [](const SurveyedRun& one) {
    return one.survey.downloads.empty() ? 0
                                        : std::ranges::max(one.survey.downloads, {}, &Download::bytes).bytes;
  };
  // The user's own test would also pass a smaller problem.
  if (has_own_check_) return largest(run) == largest(first) ? "" : "its largest download has another size";
  if (sorted_downloads(run) == sorted_downloads(first)) return "";
  if (!have_same_sizes(first, run)) return "its downloads differ in number or size";
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (run.survey.downloads[i] == wanted[i]) continue;
    if (!scatter_.contains(i))
      return fmt::format("download {} ({}) differs", i + 1, format_bytes(wanted[i].bytes));
    const Scatter& scatter = scatter_.at(i);
    const std::string contents = saved(run, i);
    const auto is_near = [&](const SurveyedRun* original) {
      const Distance distance = distance_between(saved(*original, i), contents, scatter.is_double);
      return distance.largest <= kScatterMargin * scatter.most.largest &&
             distance.mean <= kScatterMargin * scatter.most.mean;
    };
    if (std::ranges::none_of(originals_, is_near))
      return fmt::format("download {} differs by more than the original's own runs do", i + 1);
  }
  return "";
}

Measurement ResultCheck::judge(const SurveyedRun& run) const {
  const SurveyedRun& first = *originals_[0];
  if (run.command.is_timed_out || run.survey.is_timed_out)
    return {Status::kTimeout, "it took far longer than the original"};
  if (run.command.ending.exit_status != first.command.ending.exit_status) {
    const bool has_fault =
        run.command.ending.signal != 0 || run.survey.failed_calls > first.survey.failed_calls;
    return {has_fault ? Status::kCrashed : Status::kWrongResult, "it " + run.command.ending_text()};
  }
  if (!run.survey.failure.empty()) return {Status::kCrashed, run.survey.failure};
  if (run.survey.failed_calls > first.survey.failed_calls) return {Status::kCrashed, "a launch failed"};
  for (const auto& [name, kernel] : first.kernels) {
    if (!run.kernels.contains(name)) return {Status::kWrongResult, name + " never ran"};
  }
  if (std::string fault = fault_in_downloads(run); !fault.empty()) return {Status::kWrongResult, fault};
  if (words_ && words_in(run.command.output) != *words_)
    return {Status::kWrongResult, "it prints other words"};
  if (!run.failed_check.empty()) return {Status::kWrongResult, run.failed_check};
  return {};
}

std::optional<ResultError> ResultCheck::error_of(const SurveyedRun& run) const {
  // Fast math is less exact than another order of a sum.
  constexpr double kMostMeanError = 0.01;
  const SurveyedRun& first = *originals_[0];
  if (!have_same_sizes(first, run)) return std::nullopt;
  ResultError error{.largest = 0};
  double bytes = 0;
  std::set<std::pair<Download, Download>> seen;
  for (std::size_t i = 0; i < run.survey.downloads.size(); ++i) {
    if (!seen.emplace(first.survey.downloads[i], run.survey.downloads[i]).second) continue;
    const std::string wanted = saved(first, i);
    const std::string contents = saved(run, i);
    if (wanted.empty() || contents.empty()) continue;
    bytes += static_cast<double>(wanted.size());
    if (wanted == contents) continue;
    error.changed_share += static_cast<double>(changed_pieces(wanted, contents, 1));
    Distance distance = distance_between(wanted, contents, false);
    if (distance.mean > kMostMeanError) distance = distance_between(wanted, contents, true);
    error.largest = error.largest && distance.mean <= kMostMeanError
                        ? std::optional{std::max(*error.largest, distance.largest)}
                        : std::nullopt;
  }
  if (bytes == 0) return std::nullopt;
  error.changed_share /= bytes;
  return error;
}

}  // namespace gtune::program
