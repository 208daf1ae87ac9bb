#include "tuner/search/recorded_space.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <zlib.h>

#include <cstring>
#include <ranges>
#include <regex>
#include <set>
#include <utility>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "db/records/json_support.hpp"

namespace gtune {
namespace {

constexpr std::size_t kMaxRecordedBytes = 256U << 20U;
/// Kernel Tuner has written 1e20 ms for a failure.
constexpr double kImpossiblyLongUs = 1e15;
constexpr double kStandsForInfinity = 1e99;
constexpr std::size_t kMostNesting = 32;

std::string text_of_file(const std::filesystem::path& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream{gzopen(file.c_str(), "rb"), gzclose};
  if (!stream) throw std::invalid_argument{std::strerror(errno)};
  std::string text;
  std::array<char, 1U << 16U> piece{};
  for (int count = 0; (count = gzread(stream.get(), piece.data(), piece.size())) > 0;) {
    text.append(piece.data(), static_cast<std::size_t>(count));
    if (text.size() > kMaxRecordedBytes)
      throw std::invalid_argument{fmt::format("it holds over {} MiB", kMaxRecordedBytes >> 20U)};
  }
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status != Z_OK)
    throw std::invalid_argument{status == Z_ERRNO ? std::strerror(errno)
                                                  : "its gzip data is damaged or cut short"};
  return decoded_text(std::move(text), "'" + file.string() + "'");
}

/// Python writes NaN and Infinity, which JSON lacks. They become a number that no time can be.
std::string with_finite_numbers(std::string_view text) {
  std::string finite;
  std::size_t copied = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') is_in_string = !is_in_string;
    if (text[at] == '\\') ++at;
    if (is_in_string || at == text.size()) continue;
    for (const std::string_view word : {"NaN", "Infinity"}) {
      if (text[at] != word[0] || !text.substr(at).starts_with(word)) continue;
      finite.append(text.substr(copied, at - copied)).append("1e99");
      copied = at + word.size();
    }
  }
  return finite.append(text.substr(copied));
}

/// A sweep that is running or was killed leaves a line for each trial, perhaps half of one, and no closing
/// braces.
Json parse_perhaps_unterminated(const std::string& text) try {
  return Json::parse(text);
} catch (const Json::parse_error& error) {
  if (error.byte <= text.size()) throw;
  for (const std::size_t end : {text.size(), text.rfind('\n')}) {
    const std::string whole_lines = text.substr(0, end);
    Json closed = Json::parse(whole_lines.substr(0, whole_lines.find_last_not_of(", \t\r\n") + 1) + "}}",
                              nullptr, false);
    if (closed.contains("cache")) return closed;
  }
  throw;
}

/// Copying or printing JSON recurses.
bool is_shallow(const Json& json, std::size_t levels = kMostNesting) {
  return !json.is_structured() || (levels > 0 && std::all_of(json.begin(), json.end(), [&](const Json& part) {
                                     return is_shallow(part, levels - 1);
                                   }));
}

Value value_of(const Json& json) {
  constexpr double kLargestExact = 9e15;
  if (json.is_boolean()) return std::int64_t{json.get<bool>() ? 1 : 0};
  if (json.is_string()) return json.get<std::string>();
  const bool is_integer = json.is_number() && std::abs(json.get<double>()) < kLargestExact &&
                          std::trunc(json.get<double>()) == json.get<double>();
  return is_integer ? Value{json.get<std::int64_t>()} : Value{json.dump()};
}

double microseconds_in(const std::string& name) {
  const std::string unit = lower_case(name);
  const std::map<std::string, double> units{
      {"nanoseconds", 1e-3}, {"ns", 1e-3}, {"microseconds", 1}, {"us", 1}, {"milliseconds", 1e3},
      {"miliseconds", 1e3},  {"ms", 1e3},  {"seconds", 1e6},    {"s", 1e6}};
  if (!units.contains(unit)) throw std::invalid_argument{"the unit of time '" + unit + "' is not known"};
  return units.at(unit);
}

RecordedResult timed(const Json& time, double unit_us, const Json& samples = {}) {
  if (!time.is_number()) throw std::invalid_argument{"its time is " + time.dump() + ", not a number"};
  const double time_us = time.get<double>() * unit_us;
  if (time_us <= 0) throw std::invalid_argument{"its time is not above 0"};
  if (time_us >= kImpossiblyLongUs) return {Status::kCrashed};
  RecordedResult recording{Status::kOk, time_us};
  for (const Json& sample : samples) {
    if (sample.is_number() && sample > 0) recording.samples_us.push_back(sample.get<double>() * unit_us);
  }
  return recording;
}

/// Recognises the failure names of all three formats. Returns nothing for any other string.
std::optional<Status> failure_named(const std::string& word) {
  for (const auto& [part, status] : {std::pair{"ompil", Status::kCompileError},
                                     {"imeout", Status::kTimeout},
                                     {"correctness", Status::kWrongResult},
                                     {"Validation", Status::kWrongResult},
                                     {"Invalid", Status::kInvalid},
                                     {"constraints", Status::kInvalid},
                                     {"Limits", Status::kInvalid},
                                     {"untime", Status::kCrashed},
                                     {"Failed", Status::kCrashed},
                                     {"Error", Status::kCrashed}}) {
    if (word.find(part) != std::string::npos) return status;
  }
  return std::nullopt;
}

using Point = std::pair<Config, RecordedResult>;

template <class Read>
void add_points(RecordedSpace& space, const Json& entries, const Read& point_of) {
  if (!entries.is_structured()) throw std::invalid_argument{"its results are not a list"};
  std::size_t number = 0;
  for (const Json& entry : entries) {
    ++number;
    try {
      const Point point = point_of(entry);
      const Status status = point.second.status;
      const auto stored = space.points.insert(point).first;
      if (status == Status::kWrongResult || status == Status::kCrashed) stored->second = point.second;
    } catch (const std::exception& error) {
      const std::string where =
          entries.is_object() ? std::next(entries.begin(), static_cast<std::ptrdiff_t>(number - 1)).key()
                              : std::to_string(number);
      throw std::invalid_argument{fmt::format("result {}: {}", where, cause_of(error))};
    }
  }
}

std::string name_in(const Json& json, const char* member) {
  return json.contains(member) && json.at(member).is_string() ? json.at(member).get<std::string>() : "";
}

/// Chooses from the objectives that a file lists. No format says whether to minimize or maximize, so the
/// direction is inferred from the name.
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

using ChosenObjective = std::optional<RecordedObjective>;

std::vector<std::string> names_in(const Json& json, const char* member) {
  if (!json.contains(member) || json.at(member).is_null()) return {};
  const Json& names = json.at(member);
  return names.is_array() ? names.get<std::vector<std::string>>() : std::vector{names.get<std::string>()};
}

RecordedResult with_objective(RecordedResult recording, const RecordedObjective& objective,
                              const Json& value) {
  if (objective.is_time()) return recording;
  const bool is_finite = value.is_number() && std::abs(value.get<double>()) < kStandsForInfinity;
  recording.objective_cost = is_finite ? value.get<double>() * (objective.is_maximized ? -1 : 1) : HUGE_VAL;
  return recording;
}

void read_problem_size(const Json& size, RecordedSpace& space) {
  const auto is_extent = [](const Json& side) { return side.is_number() && side >= 1 && side < 1e18; };
  if (!std::all_of(size.begin(), size.end(), is_extent)) {
    space.settings["problem_size"] = value_of(size);
    return;
  }
  for (const Json& side : size) space.problem_size.push_back(side.get<std::int64_t>());
}

RecordedSpace from_kernel_tuner(const Json& file, const ChosenObjective& chosen) {
  RecordedSpace space{name_in(file, "device_name"), name_in(file, "kernel_name")};
  space.format = "kernel-tuner";
  const RecordedObjective own = objective_named(names_in(file, "objective"));
  space.objective = chosen.value_or(own);
  read_problem_size(file.value("problem_size", Json{}), space);
  const auto parameters = file.at("tune_params_keys").get<std::vector<std::string>>();
  add_points(space, file.at("cache"), [&](const Json& entry) {
    Config config;
    for (const std::string& parameter : parameters) config[parameter] = value_of(entry.at(parameter));
    if (!entry.value("__error__", Json{}).is_null())
      return Point{config, {failure_named(name_in(entry, "__error__")).value_or(Status::kCrashed)}};
    // Before version 1.4, a failure's name stood in the place of the objective's value.
    for (const char* measurement : {"time", own.name.c_str()}) {
      if (const auto failure = failure_named(name_in(entry, measurement))) return Point{config, {*failure}};
    }
    const RecordedResult recording =
        timed(entry.at("time"), microseconds_in("ms"), entry.value("times", Json{}));
    return Point{config,
                 with_objective(recording, space.objective, entry.value(space.objective.name, Json{}))};
  });
  return space;
}

Json measurement_named(const Json& result, const std::string& name) {
  for (const Json& measurement : result.at("measurements")) {
    if (name_in(measurement, "name") == name) return measurement;
  }
  return Json::object();
}

RecordedResult t4_recording(const Json& result, const std::string& usual_unit,
                            const RecordedObjective& objective) {
  const auto verdict = result.at("invalidity").get<std::string>();
  if (verdict != "correct") {
    if (const auto failure = failure_named(verdict)) return {*failure};
    throw std::invalid_argument{"the invalidity '" + verdict + "' is not known"};
  }
  if (const Json correctness = result.value("correctness", Json(1)); correctness == 0 || correctness == false)
    return {Status::kWrongResult};
  const Json time = measurement_named(result, "time");
  if (time.empty()) throw std::invalid_argument{"it has no measurement named 'time'"};
  const std::string unit = name_in(time, "unit").empty() ? usual_unit : name_in(time, "unit");
  if (unit.empty()) throw std::invalid_argument{"its time has no unit; add metadata.timeunit"};
  const Json samples = result.value("times", Json::object()).value("runtimes", Json{});
  return with_objective(timed(time.at("value"), microseconds_in(unit), samples), objective,
                        measurement_named(result, objective.name).value("value", Json{}));
}

RecordedSpace from_t4(const Json& file, const ChosenObjective& chosen) {
  const Json metadata = file.value("metadata", Json{});
  RecordedSpace space{
      .device = name_in(metadata, "device_name"), .kernel = name_in(metadata, "kernel_name"), .format = "t4"};
  if (space.device.empty()) space.device = name_in(metadata, "device");  // As KTT calls it.
  std::set<std::string> objectives;
  for (const Json& result : file.at("results")) {
    for (std::string& name : names_in(result, "objectives")) objectives.insert(std::move(name));
  }
  space.objective = chosen.value_or(objective_named({objectives.begin(), objectives.end()}));
  add_points(space, file.at("results"), [&](const Json& result) {
    Config config;
    for (const auto& [parameter, value] : result.at("configuration").get_ref<const Json::object_t&>())
      config[parameter] = value_of(value);
    return Point{config, t4_recording(result, name_in(metadata, "timeunit"), space.objective)};
  });
  return space;
}

/// Extracts a space's device and size from the description of its workload.
void describe_workload(Values workload, RecordedSpace& space) {
  if (workload.contains("device_name")) space.device = to_text(workload.at("device_name"));
  if (integer_or(workload, "width", 0) > 0 && integer_or(workload, "height", 0) > 0)
    space.problem_size = {integer_or(workload, "width", 0), integer_or(workload, "height", 0)};
  for (const char* key :
       {"device_name", "width", "height", "kernel_name", "timeunit", "variant", kImportedFrom})
    workload.erase(key);
  space.settings = std::move(workload);
}

/// For results that were imported with another objective, gtune keeps only the times, so the winner cannot be
/// determined from gtune's export of them.
void doubt_lost_objective(RecordedSpace& space, const ChosenObjective& chosen) {
  if (!space.settings.contains("objective") || !space.settings.contains("results")) return;
  if (chosen) {
    space.settings.erase("objective");
    return;
  }
  space.objective.doubt = fmt::format(
      "it was tuned for {}, but holds only times; use the original file, or give --objective time",
      to_text(space.settings.at("objective")));
}

/// T4 has no place for devices and workloads, so gtune writes those that vary among the parameters. Times of
/// different workloads must not compete for one winner.
std::vector<RecordedSpace> split_by_workload(const Json& metadata, RecordedSpace whole) {
  std::vector<std::string> keys = names_in(metadata, "workload_keys");
  keys.insert(keys.end(), {"device_name", "width", "height", "precision", "batch", "cache", "memory"});
  Values common;
  for (const auto& [key, value] : metadata.get_ref<const Json::object_t&>()) {
    if (value.is_primitive()) common[key] = value_of(value);
  }
  std::map<Values, RecordedSpace> spaces;
  for (auto& [all, recording] : std::exchange(whole.points, {})) {
    Config config = all;
    Values workload = common;
    for (const std::string& key : keys) workload.insert(config.extract(key));
    spaces.try_emplace(workload, whole).first->second.points.emplace(std::move(config), std::move(recording));
  }
  std::vector<RecordedSpace> parts;
  for (auto& [workload, space] : spaces) describe_workload(workload, parts.emplace_back(std::move(space)));
  return parts;
}

RecordedSpace from_ktt(const Json& file, const ChosenObjective& chosen) {
  if (chosen && !chosen->is_time()) throw std::invalid_argument{"KTT's results have no objective but time"};
  RecordedSpace space{.device = name_in(file.at("Metadata"), "Device"), .format = "ktt"};
  const double unit_us = microseconds_in(file.at("Metadata").at("TimeUnit").get<std::string>());
  add_points(space, file.at("Results"), [&](const Json& entry) {
    if (space.kernel.empty()) space.kernel = name_in(entry, "KernelName");
    if (name_in(entry, "KernelName") != space.kernel)
      throw std::invalid_argument{"it is of another kernel than those before; give each a file"};
    Config config;
    for (const Json& pair : entry.at("Configuration"))
      config[pair.at("Name").get<std::string>()] = value_of(pair.at("Value"));
    const auto verdict = entry.at("Status").get<std::string>();
    return Point{config, verdict == "Ok" ? timed(entry.at("TotalDuration"), unit_us)
                                         : RecordedResult{failure_named(verdict).value_or(Status::kCrashed)}};
  });
  return space;
}

std::vector<RecordedSpace> spaces_in(const Json& json, const ChosenObjective& objective) {
  if (json.contains("cache")) return {from_kernel_tuner(json, objective)};
  if (is_t4_from_gtune(json)) {
    std::vector<RecordedSpace> spaces = split_by_workload(json.at("metadata"), from_t4(json, objective));
    for (RecordedSpace& space : spaces) doubt_lost_objective(space, objective);
    return spaces;
  }
  if (json.contains("results")) return {from_t4(json, objective)};
  if (json.contains("Results")) return {from_ktt(json, objective)};
  if (json.contains("winners"))
    throw std::invalid_argument{"it is a winners file, which `--db` reads as it is"};
  throw std::invalid_argument{"it is not a Kernel Tuner cache, nor T4 or KTT results"};
}

void doubt_absent_objective(RecordedSpace& space) {
  const auto recordings = space.points | std::views::values;
  const auto has_passed = [](const RecordedResult& recording) { return recording.time_us.has_value(); };
  const auto can_win = [](const RecordedResult& recording) { return recording.cost().has_value(); };
  if (std::ranges::any_of(recordings, has_passed) && std::ranges::none_of(recordings, can_win)) {
    space.objective.doubt = fmt::format(
        "no result has a value for the objective '{}'; --objective time goes by time", space.objective.name);
  }
}

}  // namespace

std::optional<RecordedObjective> parse_objective(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (text == "time") return RecordedObjective{};
  if (text->size() > 4 && (text->starts_with("min:") || text->starts_with("max:")))
    return RecordedObjective{text->substr(4), text->starts_with("max:")};
  throw InputError{fmt::format("--objective cannot be '{}'; it is time, min:NAME or max:NAME", *text)};
}

bool is_t4_from_gtune(const Json& file) {
  if (!file.contains("metadata") || !file.contains("results") || file["results"].empty()) return false;
  return std::ranges::all_of(file["results"], [&](const Json& result) {
    if (!result.contains("configuration") || !result.contains("times")) return false;
    const auto has = [&](const char* key) {
      return file["metadata"].contains(key) || result["configuration"].contains(key);
    };
    return has("device_name") && has("batch") && result["times"].size() == 1;
  });
}

std::vector<RecordedSpace> read_recorded_spaces(const std::filesystem::path& file,
                                                const ChosenObjective& objective) try {
  const Json json = parse_perhaps_unterminated(with_finite_numbers(text_of_file(file)));
  if (!is_shallow(json))
    throw std::invalid_argument{fmt::format("it is nested more than {} deep", kMostNesting)};
  std::vector<RecordedSpace> spaces = spaces_in(json, objective);
  std::ranges::for_each(spaces, doubt_absent_objective);
  return spaces;
} catch (const std::exception& error) {
  throw InputError{fmt::format("cannot read '{}': {}", file.string(), cause_of(error))};
}

RecordedSpace read_recorded_space(const std::filesystem::path& file, const ChosenObjective& objective) {
  std::vector<RecordedSpace> spaces = read_recorded_spaces(file, objective);
  if (spaces.size() == 1) return std::move(spaces.front());
  throw InputError{
      fmt::format("'{}' holds {} workloads, devices or memory modes, whose times cannot be ranked together; "
                  "export a sweep of one",
                  file.string(), spaces.size())};
}

std::vector<const RecordedPoint*> replay(const RecordedSpace& space, const SearchPlan& plan) {
  std::vector<Config> valid;
  for (const auto& [config, recording] : space.points) valid.push_back(config);
  Search search{std::move(valid), plan};
  std::vector<const RecordedPoint*> evaluated;
  while (const Config* proposal = search.propose())
    search.report(proposal, evaluated.emplace_back(&*space.points.find(*proposal))->second.cost());
  return evaluated;
}

const RecordedPoint* best_of(std::span<const RecordedPoint* const> points) {
  const RecordedPoint* best = nullptr;
  for (const RecordedPoint* point : points) {
    if (point->second.cost() && (best == nullptr || point->second.cost() < best->second.cost())) best = point;
  }
  return best;
}

const RecordedPoint* optimum_of(const RecordedSpace& space) {
  std::vector<const RecordedPoint*> all;
  for (const RecordedPoint& point : space.points) all.push_back(&point);
  return best_of(all);
}

}  // namespace gtune
