#include "tuner/search/recorded_objective.hpp"

#include <fmt/format.h>

#include <regex>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace gtune {

RecordedObjective objective_named(const std::vector<std::string>& names) {
  if (names.empty()) return {};
  const std::string& name = names.front();
  if (names.size() > 1) {
    return {name, false,
            fmt::format("it has several objectives ({}); choose one with --objective min:NAME or max:NAME",
                        fmt::join(names, ", "))};
  }
  // Whole names only, since a part misleads: "energy_efficiency" is maximized, and "J/GFLOP" is minimized.
  static const std::regex kMaximized{
      R"([kmgtp]?(fl)?ops?(/[swj])?|[kmgt]i?b(/s|ps)|fitness|throughput|bandwidth)"};
  static const std::regex kMinimized{R"((\w+_)?(energy|power)|(run_?|kernel_)?time|latency|cost|loss)"};
  constexpr std::size_t kLongestKnown = 40;
  const std::string lower = name.size() > kLongestKnown ? "" : lower_case(name);
  if (std::regex_match(lower, kMaximized)) return {name, true};
  if (std::regex_match(lower, kMinimized) && lower.find("per_") == std::string::npos) return {name, false};
  return {name, false,
          fmt::format(
              "its objective is '{0}', and it does not say which way is better; give --objective 'min:{0}' "
              "or 'max:{0}'",
              name)};
}

std::optional<RecordedObjective> parse_objective(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (text == "time") return RecordedObjective{};
  if (text->size() > 4 && (text->starts_with("min:") || text->starts_with("max:")))
    return RecordedObjective{text->substr(4), text->starts_with("max:")};
  throw InputError{fmt::format("--objective cannot be '{}'; it is time, min:NAME or max:NAME", *text)};
}

}  // namespace gtune
