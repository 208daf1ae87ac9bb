#include <algorithm>
#include <set>

#include "common/child.hpp"
#include "kernels/common/portable.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/sweep/phases.hpp"

namespace gtune {
namespace {

using runtime::Mode;
using runtime::Transfer;

/// On an H100, each copy leaves PCIe idle for 2 to 4 us, a tenth of the time for 2 MB. Chunks above 8 MB only
/// make the pipeline take longer to fill.
constexpr std::array<std::int64_t, 3> kChunkBytes{2 << 20, 4 << 20, 8 << 20};

/// The search in one memory mode. It varies one parameter at a time, starting from the best configuration so
/// far.
class ModeSearch {
 public:
  ModeSearch(TrialRunner& runner, const Outcome& outcome, MemoryMode mode, std::vector<Trial>& passed)
      : runner_{runner},
        outcome_{outcome},
        passed_{passed},
        kernel_{best_kernel(outcome)},
        best_{pipeline_mode(mode), outcome.workload.batch} {}

  static Config best_kernel(const Outcome& outcome) {
    const auto winner = outcome.winners.find(CallerMemory::kDevice);
    return kernel_part(winner != outcome.winners.end() ? winner->second.config
                                                       : outcome.kernels.front().config);
  }

  /// For the modes that have nothing to vary.
  void try_chunks() {
    for (const std::int64_t chunk : values("chunk", {best_.chunk})) attempt(kernel_, {best_.mode, chunk});
  }

  void vary_pipeline() {
    const bool staged = best_.mode == Mode::kStaged;
    const int cores = usable_cores();
    const Integers graphs = values("graph", {0, 1});
    const Integers threads =
        values("copy_threads", {std::clamp(cores - 2, 1, 16), std::clamp(cores / 2, 1, 8)});
    const Integers pieces = values("pieces", {1, 4});
    best_.graph = graphs.front() != 0;
    best_.threads = static_cast<int>(threads.front());
    best_.pieces = static_cast<int>(pieces.front());
    vary_overlap();
    vary(&Transfer::graph, graphs);
    if (!staged) return;
    vary(&Transfer::threads, threads);
    // With several streams, staging already overlaps the PCIe transfers.
    if (best_.streams == 1 || is_set("pieces")) vary(&Transfer::pieces, pieces);
  }

  void try_kernel(const Config& kernel) { attempt(kernel_part(kernel), best_); }

 private:
  [[nodiscard]] bool is_set(const std::string& name) const {
    return runner_.context().options.overrides.parameters.contains(name);
  }
  [[nodiscard]] Integers values(const std::string& name, const Integers& defaults) const {
    return is_set(name) ? runner_.context().options.overrides.parameters.at(name) : defaults;
  }

  template <class Field>
  void vary(Field Transfer::*field, const Integers& choices) {
    Transfer transfer = best_;
    for (const std::int64_t choice : choices) {
      transfer.*field = static_cast<Field>(choice);
      attempt(kernel_, transfer);
    }
  }

  /// Streams and chunks are varied together, because each helps only in combination with the other.
  void vary_overlap() {
    const std::int64_t batch = outcome_.workload.batch;
    const Work& work = outcome_.kernels.front().work;
    const std::int64_t item_bytes = std::max(work.input_bytes, work.output_bytes) / batch;
    Integers chunks;
    for (const std::int64_t bytes : kChunkBytes)
      chunks.push_back(std::clamp<std::int64_t>(bytes / item_bytes, 1, batch));
    chunks = values("chunk", chunks);
    // The smallest comes first, since it leaves room for the most streams.
    std::ranges::sort(chunks);

    const auto with = [&](std::int64_t chunk, std::int64_t streams) {
      Transfer transfer = best_;
      transfer.chunk = chunk;
      transfer.streams = static_cast<int>(std::min(streams, divide_up(batch, chunk)));
      attempt(kernel_, transfer);
    };
    for (const std::int64_t streams : values("streams", {3, 2, 4, 1})) with(chunks.front(), streams);
    const int best_streams = best_.streams;
    for (const std::int64_t chunk : chunks) with(chunk, best_streams);
  }

  void attempt(const Config& kernel, const Transfer& transfer) {
    const Config config = fitted(runner_, outcome_.workload, kernel, transfer);
    if (!tried_.insert(config).second) return;
    Trial trial = runner_.run(runner_.plan(outcome_.workload, config), best_us_);
    if (!is_ok(trial)) return;
    if (!best_us_ || trial.result.timing.median_us < *best_us_) {
      best_us_ = trial.result.timing.median_us;
      best_ = transfer;
    }
    passed_.push_back(std::move(trial));
  }

  TrialRunner& runner_;
  const Outcome& outcome_;
  std::vector<Trial>& passed_;
  Config kernel_;
  Transfer best_;
  std::optional<double> best_us_;
  std::set<Config> tried_;
};

/// Returns each variant's best kernel, if its time is at most `most` times the fastest time.
std::vector<Config> variant_leaders(const std::vector<Trial>& kernels, double most) {
  std::vector<Config> leaders;
  std::set<std::string> seen;
  for (const Trial& trial : kernels) {
    if (frame_us(trial) > most * frame_us(kernels.front())) break;
    if (seen.insert(variant_of(trial)).second) leaders.push_back(trial.config);
  }
  return leaders;
}

/// Uses the best pinned transfer, if there is one, because it adds the least overhead to the variants'
/// copies.
void compare_variants(TrialRunner& runner, Outcome& outcome) {
  auto mode = outcome.modes.find(MemoryMode::kPinned);
  if (mode == outcome.modes.end()) mode = outcome.modes.upper_bound(MemoryMode::kDevice);
  const std::vector<Config> leaders =
      variant_leaders(outcome.kernels, std::numeric_limits<double>::infinity());
  if (mode == outcome.modes.end() || leaders.size() < 2) return;
  std::vector<Trial> trials;
  for (const Config& kernel : leaders) {
    const Config config = fitted(runner, outcome.workload, kernel, transfer_of(mode->second.config));
    trials.push_back(runner.run(runner.plan(outcome.workload, config)));
  }
  std::erase_if(trials, std::not_fn(is_ok));
  if (!trials.empty()) trials = runner.rerun_in_turn(trials);
  std::erase_if(trials, std::not_fn(is_ok));
  sort_by_time(trials);
  outcome.end_to_end_variants = std::move(trials);
}

void search_mode(TrialRunner& runner, const Outcome& outcome, const Outcome& small_batch, MemoryMode mode,
                 std::vector<Trial>& passed) {
  ModeSearch search{runner, outcome, mode, passed};
  if (mode == MemoryMode::kStaged || mode == MemoryMode::kPinned) {
    search.vary_pipeline();
    // Staging is bound by the host, whichever kernel runs.
    if (mode == MemoryMode::kPinned && !small_batch.kernels.empty())
      search.try_kernel(ModeSearch::best_kernel(small_batch));
    return;
  }
  search.try_chunks();
  if (mode != MemoryMode::kMapped) return;
  // Kernels rank differently over PCIe than in GPU memory, so every variant that is not far behind is tried.
  for (const Config& kernel : variant_leaders(outcome.kernels, 3)) {
    search.try_kernel(kernel);
    search.try_kernel(runner.context().family.for_mapped_memory(kernel));
  }
}

}  // namespace

Config fitted(const TrialRunner& runner, const Workload& workload, const Config& kernel, Transfer transfer) {
  const runtime::Job job = runner.context().family.job(workload, kernel);
  const auto bytes_with = [&](std::int64_t chunk) {
    Transfer trying = transfer;
    trying.chunk = chunk;
    return static_cast<std::int64_t>(runtime::gpu_bytes(job, trying, workload.batch));
  };
  const std::int64_t per_item = bytes_with(1) - bytes_with(0);
  const std::int64_t most =
      per_item == 0 ? workload.batch : (runner.memory_budget() - bytes_with(0)) / per_item;
  transfer.chunk = std::max<std::int64_t>(1, std::min({transfer.chunk, workload.batch, most}));
  return with_transfer(kernel, transfer);
}

void search_transfers(TrialRunner& runner, Outcome& outcome, const Outcome& small_batch) {
  const SweepContext& context = runner.context();
  const Config baseline = fitted(runner, outcome.workload, context.family.baseline(runner.info()),
                                 {Mode::kPageable, outcome.workload.batch});
  // The baseline is timed later, in the finals.
  outcome.host_baseline = {.workload = outcome.workload, .config = baseline};

  for (const CallerMemory memory : {CallerMemory::kPageable, CallerMemory::kPinned, CallerMemory::kManaged}) {
    std::vector<Trial> passed;
    for (const MemoryMode mode : context.options.modes) {
      if (caller_memory(mode) == memory && !outcome.kernels.empty())
        search_mode(runner, outcome, small_batch, mode, passed);
    }
    hold_final(runner, std::move(passed), outcome);
  }
  outcome.host_baseline.reset();
  double least_us = std::numeric_limits<double>::infinity();
  for (const auto& [memory, winner] : outcome.winners) {
    if (!outcome.host_baselines.contains(memory) || median_of(winner) >= least_us) continue;
    least_us = median_of(winner);
    outcome.host_baseline = outcome.host_baselines.at(memory);
  }
  if (context.family.description().variants_differ_in_transfers) compare_variants(runner, outcome);
}

}  // namespace gtune
