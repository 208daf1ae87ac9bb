#include "tuner/cli/quantities.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace gtune {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// A finite number that is not negative, times its unit.
std::optional<double> with_unit(std::string_view text, const std::map<std::string, double>& units) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  const auto unit = units.find(lower_case(trimmed({rest, text.end()})));
  if (error != std::errc{} || unit == units.end() || !std::isfinite(number) || number < 0) return {};
  return number * unit->second;
}

std::optional<double> as_time_us(std::string_view text, double bare_unit_us) {
  return with_unit(text, {{"", bare_unit_us},
                          {"us", 1},
                          {"µs", 1},
                          {"ms", 1e3},
                          {"s", 1e6},
                          {"m", 60e6},
                          {"min", 60e6},
                          {"h", 3600e6}});
}

[[noreturn]] void refuse(std::string_view flag, std::string_view text, std::string_view wanted) {
  throw InputError{fmt::format("{} cannot be '{}'; it is {}", flag, text, wanted)};
}

constexpr std::int64_t kMostShards = 1'000'000;

Shard shard_of_slurm() {
  const auto variable = [](const std::string& part) {
    const std::string name = "SLURM_ARRAY_TASK_" + part;
    const char* value = std::getenv(name.c_str());
    if (value == nullptr)
      throw InputError{"--shard slurm needs a job array, as from `sbatch --array=1-8`; " + name +
                       " is not set"};
    return parse_integer(name, value, 0, std::int64_t{1} << 32);
  };
  const std::int64_t id = variable("ID");
  const std::int64_t first = variable("MIN");
  const std::int64_t span = variable("MAX") - first;
  const std::int64_t count = variable("COUNT");
  const std::int64_t step = count > 1 ? span / (count - 1) : 1;
  if (count < 1 || step < 1 || step * (count - 1) != span || id < first || id > first + span ||
      (id - first) % step != 0)
    throw InputError{
        "--shard slurm needs an array with even steps; submit it whole again, and the finished tasks cost "
        "nothing"};
  return {(id - first) / step + 1, count};
}

}  // namespace

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string_view list : lists) {
    for (std::size_t begin = 0; begin <= list.size();) {
      // A matrix such as [1,2;3,4] is one item.
      const std::size_t closed = trimmed(list.substr(begin)).starts_with('[') ? list.find(']', begin) : begin;
      const std::size_t end = std::min(list.find(',', closed), list.size());
      items.emplace_back(trimmed(list.substr(begin, end - begin)));
      begin = end + 1;
    }
  }
  return items;
}

std::int64_t parse_integer(std::string_view flag, std::string_view text, std::int64_t min, std::int64_t max) {
  const auto value = as_number(text);
  if (!value || *value < min || *value > max)
    refuse(flag, text, fmt::format("an integer from {} to {}", min, max));
  return *value;
}

Shape parse_shape(std::string_view text) {
  const std::optional<Shape> shape = shape_named(text);
  if (!shape) refuse("--size", text, "WIDTHxHEIGHT, as in 1920x1080, or one of 720p, 1080p, 1440p, 4k, 8k");
  return *shape;
}

Size parse_size(std::string_view text, const std::vector<std::string>& axes, std::size_t least) {
  const Shape shape = parse_shape(text);
  const std::optional<Size> size = size_of(shape, axes);
  if (!size || shape.size() < least)
    refuse("--size", text, fmt::format("the {}, with an x between them", fmt::join(axes, " and the ")));
  return *size;
}

double parse_time_us(std::string_view flag, std::string_view text, double bare_unit_us) {
  constexpr double kLongestUs = 1e12;
  const auto time = as_time_us(text, bare_unit_us);
  if (!time || *time <= 0 || *time > kLongestUs)
    refuse(flag, text, "a time above 0, as in 500us, 16ms, 60s or 5min, and at most 1e6 s");
  return *time;
}

bool is_no_time(std::string_view text) { return as_time_us(text, 1) == 0.0; }

std::int64_t parse_bytes(std::string_view flag, std::string_view text) {
  const auto bytes = with_unit(text, {{"", 1},
                                      {"b", 1},
                                      {"k", 1e3},
                                      {"kb", 1e3},
                                      {"m", 1e6},
                                      {"mb", 1e6},
                                      {"g", 1e9},
                                      {"gb", 1e9},
                                      {"kib", 0x1p10},
                                      {"mib", 0x1p20},
                                      {"gib", 0x1p30}});
  if (!bytes || *bytes < 1 || *bytes > 1e18) refuse(flag, text, "a size above 0, as in 256MB or 2GiB");
  return std::llround(*bytes);
}

double parse_fraction(std::string_view flag, std::string_view text) {
  const auto fraction = with_unit(text, {{"", 1}, {"%", 0.01}});
  if (!fraction) refuse(flag, text, "a number from 0 up, as in 1e-3 or 0.1%");
  return *fraction;
}

std::optional<Shard> parse_shard(const std::string& text) {
  if (text == kFinishShards) return std::nullopt;
  if (text == "slurm") return shard_of_slurm();
  const std::size_t slash = text.find('/');
  const auto number = as_number(text.substr(0, slash));
  const auto count = slash == std::string::npos ? std::nullopt : as_number(text.substr(slash + 1));
  if (!number || !count || *number < 1 || *number > *count || *count > kMostShards)
    throw InputError{"--shard cannot be '" + text + "'; it is I/N with I from 1 to N, slurm, or finish"};
  return Shard{*number, *count};
}

}  // namespace gtune
