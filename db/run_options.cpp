#include "db/run_options.hpp"

#include <charconv>

#include "common/shell.hpp"
#include "db/query.hpp"
#include "db/records/json_support.hpp"

namespace gtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunOptions, gpu, input, input_axes, seed, cache, max_error,
                                                max_latency, max_memory, finishing_command)

namespace {

RunOptions options_in_command(const std::string& command) {
  const std::vector<std::string> words = words_of_command(command);
  const auto value_of = [&](const std::string& flag) -> std::optional<std::string> {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i] == flag && i + 1 < words.size()) return words[i + 1];
      if (words[i].starts_with(flag + "=")) return words[i].substr(flag.size() + 1);
    }
    return std::nullopt;
  };
  RunOptions options{.gpu = value_of("--gpu").value_or("0"),
                     .input = value_of("--input"),
                     .input_axes = value_of("--axes"),
                     .cache = from_name<Cache>(value_of("--cache").value_or("")).value_or(Cache::kWarm),
                     .max_error = value_of("--max-error"),
                     .max_latency = value_of("--max-latency"),
                     .max_memory = value_of("--max-memory"),
                     .finishing_command = finishing_command(command)};
  if (const auto seed = value_of("--seed"))
    std::from_chars(seed->data(), seed->data() + seed->size(), options.seed);
  return options;
}

}  // namespace

std::string to_column(const RunOptions& options) try {
  return options == RunOptions{} ? "" : Json(options).dump();
} catch (const Json::type_error&) {
  // JSON cannot hold a file name that is not UTF-8, but the stored command can.
  return "";
}

RunOptions options_from_column(const std::string& column, const std::string& command) try {
  return column.empty() ? options_in_command(command) : Json::parse(column).get<RunOptions>();
} catch (const std::exception&) {
  throw DamagedRow{"a run's options cannot be read"};
}

std::optional<std::string> finishing_command(const std::string& command) {
  const std::vector<std::string> words = words_of_command(command);
  std::string rest;
  bool is_shard = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string flag = word->substr(0, word->find('='));
    if (flag == "--shard" || flag == "--db") {
      if (*word == flag && word + 1 != words.end()) ++word;
      is_shard |= flag == "--shard" && !word->ends_with(kFinishShards);
    } else if (flag != "--json" && flag != "--fresh") {
      rest += shell_quoted(*word) + ' ';
    }
  }
  return is_shard ? std::optional{rest + "--shard " + kFinishShards} : std::nullopt;
}

}  // namespace gtune
