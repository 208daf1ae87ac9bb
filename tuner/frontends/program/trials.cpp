#include "tuner/frontends/program/trials.hpp"

#include <unistd.h>

#include <numeric>

#include "common/hash.hpp"
#include "common/parallel.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/measure/sampling.hpp"

namespace gtune::program {
namespace {

constexpr std::int64_t kMostSavedBytes = 256 << 20;

/// How many runs fit in the memory of the GPU and of the host.
std::size_t runs_that_fit(const SurveyedRun& run) {
  constexpr double kUsableShare = 0.7;
  // Processes that wait for each other cannot take turns.
  if (run.processes > 1) return 1;
  const auto host_bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const double share =
      std::max({run.survey.memory_share, static_cast<double>(run.command.memory_bytes) / host_bytes, 1e-3});
  return std::max<std::size_t>(static_cast<std::size_t>(kUsableShare / share), 1);
}

bool can_be_serial(const Survey& run) {
  constexpr double kClearOverlap = 1.1;
  double summed_us = 0;
  for (const SurveyedKernel& kernel : run.kernels) summed_us += kernel.time_us;
  return !run.has_graphs && summed_us < kClearOverlap * run.kernel_us;
}

/// To let kernels overlap, CUPTI lengthens each block, so fewer blocks would seem faster than they are.
/// Timing kernels one at a time instead adds the same to every launch, which can only understate a speedup.
bool has_brief_blocks(const Survey& run, const DeviceInfo& gpu) {
  // Measured on an H100.
  constexpr double kAddedToBlockUs = 0.065;
  constexpr double kHarmlessShare = 0.02;
  double added_us = 0;
  for (const SurveyedKernel& kernel : run.kernels) {
    for (const auto& [shape, count] : kernel.launches) {
      const std::int64_t at_once = std::max(gpu.processors, 1) * most_resident_blocks(shape.threads());
      const std::int64_t later_waves = (shape.blocks() - 1) / at_once;
      added_us += kAddedToBlockUs * static_cast<double>(later_waves * count);
    }
  }
  return added_us > kHarmlessShare * run.kernel_us;
}

void require_usable(const SurveyedRun& run) {
  if (run.command.ending.signal != 0 || run.processes == 0)
    throw InputError{std::string{run.processes == 0 ? "the program never used CUDA, and " : "the program "} +
                     run.command.ending_text()};
  if (!run.survey.failure.empty()) throw InputError{"the program cannot be measured: " + run.survey.failure};
  if (run.kernels.empty()) throw InputError{"the program ran no kernel, and " + run.command.ending_text()};
  if (!run.failed_check.empty()) throw InputError{"on the original program, " + run.failed_check};
}

}  // namespace

double Outcome::kernel_us() const { return std::reduce(commands_us.begin(), commands_us.end()); }

ProgramMeter::ProgramMeter(Workbench& bench, DeviceInfo gpu, std::size_t jobs)
    : bench_{bench}, gpu_{std::move(gpu)}, jobs_{jobs}, runs_at_once_{jobs} {
  const GpuLock lock{gpu_};
  originals_.resize(bench.recipe().commands.size());
  for (std::size_t command = 0; command < originals_.size(); ++command) run_original(command);
  const auto first = [](const std::deque<SurveyedRun>& runs) -> const Survey& { return runs.front().survey; };
  request_.is_serial = std::ranges::all_of(originals_, can_be_serial, first) &&
                       std::ranges::any_of(
                           originals_, [&](const Survey& run) { return has_brief_blocks(run, gpu_); }, first);
  double longest_gpu_s = 0;
  for (std::size_t command = 0; command < originals_.size(); ++command) {
    make_check(command);
    const SurveyedRun& last = originals_[command].back();
    add_run(original_, last, command);
    runs_at_once_ = std::min(runs_at_once_, runs_that_fit(last));
    longest_s_ = std::max(longest_s_, last.command.wall_s);
    longest_gpu_s = std::max(longest_gpu_s, last.survey.gpu_s);
  }
  request_.most_gpu_s = 2 + 4 * longest_gpu_s;
}

void ProgramMeter::run_original(std::size_t command) {
  SurveyedRun& run = originals_.at(command).emplace_back(run_alone(0, command));
  bench_.run_check(0, run);
  require_usable(run);
}

void ProgramMeter::make_check(std::size_t command) {
  const auto after_runs = [&](std::size_t count) {
    while (originals_.at(command).size() < count) run_original(command);
    std::vector<const SurveyedRun*> all;
    for (const SurveyedRun& run : originals_[command]) all.push_back(&run);
    return ResultCheck{all, bench_.recipe().check.has_value()};
  };
  // Three runs show whether the results vary, and six how far.
  if (checks_.emplace_back(after_runs(3)).has_scatter()) checks_.back() = after_runs(6);
}

bool ProgramMeter::has_scatter() const { return std::ranges::any_of(checks_, &ResultCheck::has_scatter); }

SurveyedRun ProgramMeter::run_alone(std::size_t copy, std::size_t command) const {
  SurveyRequest request = request_;
  request.most_saved_bytes = kMostSavedBytes;
  return bench_.survey(copy, command, request, copy == 0 ? std::nullopt : std::optional{time_limit()});
}

SurveyedRun ProgramMeter::run(std::size_t copy, std::size_t command, std::size_t at_once) const {
  SurveyRequest request = request_;
  if (at_once > 1) request.turns_file = bench_.turns_file();
  if (checks_.at(command).has_scatter()) request.most_saved_bytes = kMostSavedBytes;
  return bench_.survey(copy, command, request, time_limit() * static_cast<double>(at_once));
}

void ProgramMeter::add_run(Outcome& outcome, const SurveyedRun& run, std::size_t command) const {
  const Measurement result = checks_.at(command).judge(run);
  if (result.status == Status::kOk) outcome.passed_commands.insert(command);
  if (outcome.is_ok()) outcome.result = result;
  outcome.may_pass_later |= result.status == Status::kTimeout || !run.failed_check.empty();
  outcome.commands_us.push_back(run.survey.kernel_us);
  for (const auto& [name, kernel] : run.kernels) merge(outcome.kernels[name], kernel);
}

void ProgramMeter::run_all(const std::vector<std::size_t>& copies, std::vector<Outcome>& outcomes,
                           std::size_t at_once) {
  for (std::size_t command = 0; command < checks_.size(); ++command) {
    std::vector<SurveyedRun> runs(copies.size());
    for_each_in_parallel(copies.size(), at_once, [&](std::size_t i) {
      if (outcomes[i].result.status != Status::kCompileError) runs[i] = run(copies[i], command, at_once);
    });
    // A check may use the GPU without taking turns, so it waits until the timed runs have ended.
    for_each_in_parallel(copies.size(), at_once, [&](std::size_t i) {
      if (!runs[i].files) return;
      if (checks_[command].judge(runs[i]).status == Status::kOk) bench_.run_check(copies[i], runs[i]);
      add_run(outcomes[i], runs[i], command);
    });
  }
}

Outcome ProgramMeter::measure_alone(std::size_t copy) {
  std::vector<Outcome> outcomes(1);
  run_all({copy}, outcomes, 1);
  return outcomes.front();
}

void ProgramMeter::measure(const std::vector<Version>& versions,
                           const std::function<void(std::size_t, Outcome)>& on_outcome) {
  for (std::size_t first = 0; first < versions.size(); first += bench_.spare_copies()) {
    std::vector<std::size_t> copies(std::min(bench_.spare_copies(), versions.size() - first));
    std::iota(copies.begin(), copies.end(), 1);
    std::vector<Outcome> outcomes(copies.size());
    for_each_in_parallel(copies.size(), jobs_, [&](std::size_t i) {
      if (std::string failure = bench_.build(copies[i], versions[first + i]); !failure.empty())
        outcomes[i].result = {Status::kCompileError, std::move(failure)};
    });
    {
      const GpuLock lock{gpu_};
      run_all(copies, outcomes, runs_at_once_);
    }
    for (std::size_t i = 0; i < outcomes.size(); ++i) on_outcome(first + i, std::move(outcomes[i]));
  }
}

TrialLog::TrialLog(Store& store, const Run& run, Workload workload, std::vector<Knob> knobs,
                   std::string basis, bool is_fresh)
    : store_{store},
      gpu_{run.device},
      workload_{std::move(workload)},
      knobs_{std::move(knobs)},
      basis_{std::move(basis)},
      run_{store.begin_run(run)},
      reuse_since_{is_fresh ? store.first_attempt(run_) : RunId{}} {}

std::string TrialLog::key_of(const Version& version) const {
  std::string text = basis_;
  for (const auto& [file, contents] : version.contents)
    text += file.filename().string() + hash_text(contents);
  return hash_text(text);
}

Trial TrialLog::trial_of(const Changes& changes, const Outcome& outcome,
                         std::vector<double> samples_us) const {
  // A loop over a shrinking matrix has a shape for each launch.
  constexpr std::size_t kMostShapes = 64;
  Trial trial{.workload = workload_,
              .config = {{"variant", "program"}, {"memory", "device"}},
              .result = outcome.result,
              .compiler = "nvcc",
              .measured_at = utc_now()};
  for (const Knob& knob : knobs_)
    trial.config[knob.name] = changes.contains(knob.name) ? changes.at(knob.name) : knob.as_written;
  if (!outcome.is_ok()) return trial;
  trial.result.timing = summarise(std::move(samples_us));
  for (const auto& [name, kernel] : outcome.kernels) {
    KernelReport& report =
        trial.kernels.emplace_back(KernelReport{.name = name,
                                                .registers = kernel.launches.at(0).shape.registers,
                                                .launches = kernel.launches,
                                                .time_us = kernel.time_us});
    report.launches.resize(std::min(report.launches.size(), kMostShapes));
  }
  return trial;
}

std::optional<Outcome> TrialLog::reuse(const Version& version) {
  const std::optional<Trial> stored = store_.find_trial(key_of(version), reuse_since_);
  if (!stored) return std::nullopt;
  Outcome outcome{stored->result, {median_of(*stored)}};
  for (const KernelReport& kernel : stored->kernels)
    outcome.kernels[kernel.name] = {kernel.name, kernel.time_us.value_or(0), kernel.launches};
  searched_.push_back(stored->id);
  ++reused_;
  failed_ += outcome.is_ok() ? 0 : 1;
  return outcome;
}

void TrialLog::add(const Changes& changes, const Version& version, const Outcome& outcome) {
  Trial trial = trial_of(changes, outcome, {outcome.kernel_us()});
  if (!outcome.may_pass_later) trial.key = key_of(version);
  searched_.push_back(store_.add_trial(run_, gpu_, trial));
  failed_ += outcome.is_ok() ? 0 : 1;
}

TrialId TrialLog::add_final(const Changes& changes, const Outcome& outcome, std::vector<double> samples_us) {
  Trial trial = trial_of(changes, outcome, std::move(samples_us));
  trial.stage = Stage::kFinal;
  return store_.add_trial(run_, gpu_, trial);
}

void TrialLog::finish(TrialId baseline, TrialId winner) {
  std::vector<std::pair<TrialId, Role>> used{
      {baseline, Role::kBaseline}, {winner, Role::kWinner}, {winner, Role::kModeWinner}};
  for (const TrialId trial : std::set<TrialId>{searched_.begin(), searched_.end()})
    used.emplace_back(trial, Role::kCandidate);
  store_.finish_run(run_, used, {{winner, basis_}});
}

}  // namespace gtune::program
