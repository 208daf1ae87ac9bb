
#include "common/units.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"
#include "tuner/search/recorded_space.hpp"

namespace gtune {
namespace {

struct ReplayFlags : Syntax {
  ReplayFlags() : Syntax{"replay", "Run the search over another tuner's recorded results"} {}

  const FlagText& file =
      add_text(required({"file", "", "A Kernel Tuner cache, or T4 or KTT results; gzipped or not"}));
  const FlagText& budget = add_text({"--budget", "N", "Configurations to try; failures count [100]"});
  const FlagText& seed = add_text({"--seed", "N", "For the search [1]"});
  const FlagText& strategy = add_text({"--strategy", "S", "auto, exhaustive or random [auto]"});
  const FlagText& objective = add_text(kRecordedObjectiveFlag);
};

using Points = std::vector<const RecordedPoint*>;

SearchPlan plan_of(const ReplayFlags& flags) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  SearchPlan plan{parse_name<Strategy>("--strategy", flags.strategy.value_or("auto")),
                  {parse_integer("--budget", flags.budget.value_or("100"), 1, kLargest)},
                  parse_seed(flags.seed)};
  plan.ahead = proposals_ahead(plan.budget);
  return plan;
}

Json point_json(const RecordedPoint& point) {
  return {{"config", point.first}, {"status", point.second.status}, {"time_us", point.second.time_us}};
}

std::string replay_json(const RecordedSpace& space, const Points& evaluated) {
  Json json{{"recorded", true},           {"device", {{"name", space.device}}},
            {"kernel", space.kernel},     {"points", space.points.size()},
            {"evaluated", Json::array()}, {"best", Json::array()},
            {"optimum", nullptr},         {"objective", space.objective.name}};
  for (const RecordedPoint* point : evaluated) json["evaluated"].push_back(point_json(*point));
  if (const RecordedPoint* best = best_of(evaluated)) json["best"].push_back(point_json(*best));
  if (const RecordedPoint* optimum = optimum_of(space)) json["optimum"] = point_json(*optimum);
  return text_of(json);
}

std::string replay_text(const RecordedSpace& space, const Points& evaluated) {
  const auto failed =
      std::ranges::count_if(evaluated, [](const RecordedPoint* point) { return !point->second.time_us; });
  std::string text = paragraph(
      "",
      fmt::format("Replayed {} of {} recorded configurations{}{}; {} failed. Nothing was measured.",
                  evaluated.size(), space.points.size(), space.kernel.empty() ? "" : " of " + space.kernel,
                  space.device.empty() ? "" : " on " + space.device, failed));
  const RecordedPoint* optimum = optimum_of(space);
  if (optimum == nullptr) return text;
  Table table{"rrrl", {"after", "best", "optimum / best", "configuration"}};
  const RecordedObjective& objective = space.objective;
  const auto add = [&](const std::string& when, const RecordedPoint& point) {
    const double cost = point.second.cost().value();
    const double share = optimum->second.cost().value() / cost;
    table.add({when,
               objective.is_time()
                   ? format_time(cost)
                   : fmt::format("{:.4g} {}", objective.is_maximized ? -cost : cost, objective.name),
               fmt::format("{:.3f}", share), to_text(point.first)});
  };
  double best_cost = HUGE_VAL;
  for (std::size_t i = 0; i < evaluated.size(); ++i) {
    if (evaluated[i]->second.cost().value_or(best_cost) >= best_cost) continue;
    best_cost = evaluated[i]->second.cost().value();
    add(std::to_string(i + 1), *evaluated[i]);
  }
  add("all", *optimum);
  return text + table.text();
}

Exit run_replay(const Invocation& invocation, const ReplayFlags& flags) {
  const SearchPlan plan = plan_of(flags);
  const std::string& file = flags.file.value();
  const RecordedSpace space = read_recorded_space(file, parse_objective(flags.objective));
  if (!space.objective.doubt.empty())
    throw InputError{fmt::format("cannot replay '{}': {}", file, space.objective.doubt)};
  const Points evaluated = replay(space, plan);
  fmt::print("{}", invocation.json ? replay_json(space, evaluated) : replay_text(space, evaluated));
  if (best_of(evaluated) != nullptr) return Exit::kDone;
  fmt::print(
      stderr, "gtune: nothing won: {}\n",
      evaluated.empty() ? "the file holds no results" : "every configuration that was tried had failed");
  return Exit::kFailed;
}

}  // namespace

Subcommand replay_command() { return subcommand(run_replay); }

}  // namespace gtune
