// `gtune best` and `gtune export`, as whole commands, on a database of a million emulated trials.
#include <benchmark/benchmark.h>

#include "common/child.hpp"
#include "common/private_folder.hpp"
#include "db/location.hpp"
#include "db/store.hpp"

namespace gtune {
namespace {

constexpr int kTrials = 1'000'000;

/// The recorded sweeps, and copies of smooth's trials under other keys.
void fill(const std::filesystem::path& file) {
  Store store = Store::open_for_writing(file);
  store.merge(Store::open_for_reading(example_database()));
  const std::vector<DeviceTrial> recorded = store.trials("smooth");
  std::vector<Trial> copies;
  for (const DeviceTrial& one : recorded) copies.push_back(one.trial);
  const RunId run = store.begin_run({"smooth", "emulated", Objective::kThroughput, recorded.front().device});
  for (int stored = 0; stored < kTrials;) {
    std::vector<Trial*> batch;
    for (Trial& copy : copies) {
      copy.key = std::to_string(stored++);
      batch.push_back(&copy);
    }
    store.add_trials(run, recorded.front().device, batch);
  }
}

}  // namespace
}  // namespace gtune

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const gtune::PrivateFolder folder;
  const std::string file = folder.path() / "results.db";
  gtune::fill(file);
  for (std::vector<std::string> words : {std::vector<std::string>{"best"}, {"export", "smooth", "-o", "-"}}) {
    const std::string name = words.front();
    words.insert(words.begin(), gtune::sibling_program("gtune"));
    words.insert(words.end(), {"--db", file});
    benchmark::RegisterBenchmark(name.c_str(),
                                 [words](benchmark::State& state) {
                                   while (state.KeepRunning()) {
                                     if (const gtune::ToolResult result = gtune::run_tool(words);
                                         !result.succeeded)
                                       state.SkipWithError(result.output.c_str());
                                   }
                                 })
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
