// How near the search comes to the optimum of recorded spaces: those in $GTUNE_PUBLIC_DATA/spaces.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <iostream>
#include <set>

#include "tuner/search/recorded_space.hpp"

namespace gtune {
namespace {

constexpr int kSeeds = 50;

/// The mean, over spaces and seeds, of the optimum over the best that was found.
void search_spaces(benchmark::State& state, const std::vector<RecordedSpace>* spaces, Strategy strategy) {
  SearchPlan plan{strategy, {state.range(0)}};
  plan.ahead = proposals_ahead(plan.budget);
  const auto searches = static_cast<double>(kSeeds * spaces->size());
  for ([[maybe_unused]] auto round : state) {
    ++plan.seed;
    for (const RecordedSpace& space : *spaces) {
      const RecordedPoint* best = best_of(replay(space, plan));
      if (best != nullptr)
        state.counters["optimum_over_best"] +=
            optimum_of(space)->second.time_us.value() / best->second.time_us.value() / searches;
    }
  }
  state.counters["each_trial"] = {searches * static_cast<double>(state.range(0)),
                                  benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
}

}  // namespace
}  // namespace gtune

int main(int argc, char** argv) {
  using namespace gtune;
  benchmark::Initialize(&argc, argv);
  const char* data = std::getenv("GTUNE_PUBLIC_DATA");
  if (data == nullptr) {
    std::cerr << "Set GTUNE_PUBLIC_DATA to a folder whose spaces/ holds Kernel Tuner caches.\n";
    return 2;
  }
  const std::set<std::filesystem::path> files{
      std::filesystem::directory_iterator{std::filesystem::path{data} / "spaces"}, {}};
  std::vector<RecordedSpace> spaces;
  for (const std::filesystem::path& file : files) spaces.push_back(read_recorded_space(file));
  for (const Strategy strategy : {Strategy::kAuto, Strategy::kRandom}) {
    benchmark::RegisterBenchmark(std::string{name(strategy)}.c_str(), search_spaces, &spaces, strategy)
        ->Arg(50)
        ->Arg(100)
        ->Arg(200)
        ->Iterations(kSeeds)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
