#include "tuner/frontends/program/tune.hpp"

#include <fmt/format.h>

#include <numeric>
#include <ranges>

#include "common/hash.hpp"
#include "common/interrupt.hpp"
#include "common/parallel.hpp"
#include "common/shell.hpp"
#include "tuner/frontends/front_ends.hpp"
#include "tuner/frontends/program/sources.hpp"

namespace gtune::program {
namespace {

/// The rounds do not depend on the number of cores, so that any machine resumes a search with the same
/// trials.
constexpr std::size_t kRoundTrials = 16;

Workload workload_of(const Recipe& recipe) {
  std::vector<std::string> lines;
  std::ranges::transform(recipe.commands, std::back_inserter(lines), command_of_words);
  // The ending keeps it apart from a spec with the program's name.
  return {.family = usable_family_name(program_name(recipe.commands.at(0)) + "_program"),
          .settings = {{"project", std::filesystem::current_path().filename().string()},
                       {kTunedProgram, fmt::to_string(fmt::join(lines, "; "))}}};
}

/// Every trial is compared with the original, so the noise of one run of it would mislead them all.
Outcome mean_of(Outcome first, const Outcome& second) {
  std::ranges::transform(first.commands_us, second.commands_us, first.commands_us.begin(),
                         [](double a, double b) { return std::midpoint(a, b); });
  for (const auto& [name, kernel] : second.kernels)
    first.kernels.at(name).time_us = std::midpoint(first.kernels.at(name).time_us, kernel.time_us);
  return first;
}

class Tuning {
 public:
  Tuning(const TuneRequest& request, Store& store, const TuneListener& listener)
      : request_{request},
        store_{store},
        listener_{listener},
        bench_{request.recipe, request.folders, request.jobs} {}

  TuneReport run(const Devices& devices) {
    listener_.progress.begin("building the original", 0.05, 1);
    const std::vector<spec::SourceToParse> compiled = bench_.build_original();
    listener_.progress.begin("running the original", 0.15, 1);
    report_.first_look = take_first_look(bench_, devices, store_, request_.command_line, listener_.notify);
    report_.gpu = report_.first_look.gpu;
    listener_.on_first_look(report_.first_look);
    meter_.emplace(bench_, report_.gpu, request_.jobs);
    const auto own_names = std::views::keys(request_.own_values);
    sources_ = read_sources(bench_.original(), compiled, meter_->original().kernels,
                            {own_names.begin(), own_names.end()});
    // A program's own check may also pass if a constant changes what it computes, such as a filter's radius.
    std::erase_if(sources_.tunables.constants, [&](const TunableConstant& constant) {
      return request_.recipe.check && !constant.shares_out_work &&
             !request_.own_values.contains(constant.name);
    });
    knobs_ = knobs_of(sources_.tunables, meter_->original().kernels, request_.own_values, report_.notes);
    bases_[{}] = meter_->original().kernels;

    const Workload workload = workload_of(request_.recipe);
    report_.family = workload.family;
    log_.emplace(store_,
                 Run{workload.family, request_.command_line, Objective::kKernel, report_.gpu, utc_now()},
                 workload, knobs_, basis_of(compiled), request_.is_fresh);
    search_.emplace(knobs_, times_of(meter_->original()));
    search();
    listener_.progress.begin("checking the best", 0.85, 1);
    has_fast_math_ = std::ranges::any_of(compiled, [](const spec::SourceToParse& source) {
      return std::ranges::count(source.options, "--use_fast_math") > 0;
    });
    choose_patch();
    report_.run = log_->run();
    std::tie(report_.trials, report_.failed, report_.reused) =
        std::tuple{log_->trials(), log_->failed(), log_->reused()};
    return report_;
  }

 private:
  /// The original's launches and results stand for the compiler and for the input.
  [[nodiscard]] std::string basis_of(const std::vector<spec::SourceToParse>& compiled) const {
    const Recipe& recipe = request_.recipe;
    Json basis{report_.gpu.name, report_.gpu.driver, recipe.build,
               recipe.commands,  recipe.check,       meter_->is_serial()};
    for (const auto& [file, text] : sources_.texts) basis.push_back(hash_text(text));
    for (const spec::SourceToParse& source : compiled) basis.push_back(source.options);
    for (const auto& [name, kernel] : meter_->original().kernels) {
      std::set<LaunchShape> shapes;
      for (const Launches& launches : kernel.launches) shapes.insert(launches.shape);
      basis.push_back({name, shapes});
    }
    for (std::size_t command = 0; command < recipe.commands.size(); ++command) {
      for (const Download& download : meter_->first_run(command).survey.downloads)
        basis.push_back(meter_->has_scatter() || recipe.check ? Json(download.bytes) : Json(download.hash));
    }
    std::string bytes;
    Json::to_cbor(basis, bytes);
    return hash_text(bytes);
  }

  [[nodiscard]] KernelTimes times_of(const Outcome& outcome) const {
    KernelTimes times{outcome.kernel_us()};
    for (const TunableKernel& kernel : sources_.tunables.kernels)
      times.kernels_us.push_back(outcome.kernels.at(kernel.name).time_us);
    return times;
  }

  FileEdits edits_of(const Changes& changes) {
    const Changes constants = search_->constants_in(changes);
    // A stored trial lacks the kernels' arguments, which other constants may have changed.
    if (constants != changes && !bases_.contains(constants)) {
      meter_->measure({version_of(constants)}, [&](std::size_t /*position*/, const Outcome& outcome) {
        bases_[constants] = outcome.is_ok() ? outcome.kernels : bases_.at({});
      });
    }
    return edits_for(sources_, knobs_, changes, bases_.at(constants == changes ? Changes{} : constants));
  }

  Version version_of(const Changes& changes) { return {sources_.with(edits_of(changes))}; }

  /// With more registers, a launch that another input makes with a larger block would fail.
  void reject_if_blocks_may_not_fit(Outcome& outcome) const {
    for (const TunableKernel& kernel : sources_.tunables.kernels) {
      if (!outcome.is_ok() || kernel.has_constant_block() || kernel.least_blocks_place) continue;
      const auto registers = [&](const Outcome& one) {
        return one.kernels.at(kernel.name).launches.at(0).shape.registers;
      };
      if (registers(outcome) > std::max(kRegistersForAnyBlock, registers(meter_->original())))
        outcome.result = {
            Status::kInvalid,
            kernel.name + " needs too many registers for the largest block that the original allows"};
    }
  }

  /// `controls` are measured beside the trials, but are not stored.
  std::vector<Outcome> run_round(const std::vector<Changes>& round, std::vector<Version> controls) {
    std::vector<Outcome> of_controls(controls.size());
    std::vector<Version> versions = std::move(controls);
    std::vector<const Changes*> measured;
    std::map<Changes, Outcome> outcomes;
    for (const Changes& changes : round) {
      Version version = version_of(changes);
      if (std::optional<Outcome> stored = log_->reuse(version)) {
        outcomes[changes] = std::move(*stored);
        listener_.progress.advance(1);
      } else {
        versions.push_back(std::move(version));
        measured.push_back(&changes);
      }
    }
    meter_->measure(versions, [&](std::size_t i, Outcome outcome) {
      listener_.progress.advance(1);
      if (i < of_controls.size()) {
        of_controls[i] = std::move(outcome);
        return;
      }
      const Changes& changes = *measured[i - of_controls.size()];
      reject_if_blocks_may_not_fit(outcome);
      if (outcome.is_ok() && search_->constants_in(changes) == changes) bases_[changes] = outcome.kernels;
      // Runs that disturb each other say nothing about their changes.
      if (of_controls.empty() || of_controls[0].is_ok()) log_->add(changes, versions[i], outcome);
      outcomes[changes] = std::move(outcome);
    });
    if (!of_controls.empty() && !of_controls[0].is_ok()) return of_controls;
    if (!of_controls.empty()) {
      const std::optional<Outcome> stored = log_->reuse({});
      const Outcome original = mean_of(of_controls[0], meter_->original());
      if (!stored) log_->add({}, {}, original);
      search_->set_original(times_of(stored.value_or(original)));
    }
    for (const Changes& changes : round) {
      const Outcome& outcome = outcomes.at(changes);
      search_->report(changes, outcome.is_ok() ? std::optional{times_of(outcome)} : std::nullopt);
    }
    return of_controls;
  }

  /// The controls are the unchanged program, which must pass, and one with each kernel emptied, which must
  /// fail.
  std::size_t run_first_round(std::size_t most, std::size_t own_values) {
    std::vector<Version> controls{{}};
    std::vector<const TunableKernel*> emptied;
    for (const TunableKernel& kernel : sources_.tunables.kernels) {
      if (!sources_.texts.contains(kernel.body.file)) continue;
      controls.push_back({sources_.with(edits_that_empty(kernel))});
      emptied.push_back(&kernel);
    }
    const std::vector<Changes> round =
        search_->propose(own_values + most - std::min(most - 1, controls.size()));
    std::vector<Outcome> outcomes = run_round(round, controls);
    if (!outcomes[0].is_ok() && meter_->runs_at_once() > 1) {
      listener_.notify("Runs of this program disturb each other, so they are made one at a time.");
      meter_->stop_overlapping();
      outcomes = run_round(round, controls);
    }
    if (!outcomes[0].is_ok())
      throw InputError{"in a second copy of the unchanged program, " + outcomes[0].result.reason +
                       "; name your own test with --check"};
    judge_emptied(emptied, std::span{outcomes}.subspan(1));
    return round.size() + controls.size();
  }

  void judge_emptied(const std::vector<const TunableKernel*>& kernels, std::span<const Outcome> outcomes) {
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      if (outcomes[i].result.status == Status::kCompileError) {
        leave_alone(kernels[i]->name, "when it was emptied to test the check, " + outcomes[i].result.reason);
      } else if (outcomes[i].is_ok()) {
        leave_alone(kernels[i]->name,
                    request_.recipe.check
                        ? "your check also passes when it is empty"
                        : "the program's downloads are the same when it is empty. If the build does "
                          "make the program that is run, name a test of its results with --check");
      }
    }
    if (std::ranges::all_of(outcomes, &Outcome::is_ok)) return;
    for (std::size_t command = 0; command < request_.recipe.commands.size(); ++command) {
      if (std::ranges::all_of(outcomes,
                              [&](const Outcome& one) { return one.passed_commands.contains(command); })) {
        refuse(command_of_words(request_.recipe.commands[command]),
               "it passes whichever heavy kernel is emptied, so it tests nothing; the build must make the "
               "program that it runs");
      }
    }
  }

  void leave_alone(const std::string& kernel, const std::string& reason) {
    report_.notes.push_back(fmt::format("{} is not tuned, because {}.", kernel, reason));
    for (const Knob& knob : knobs_) {
      if (reaches(sources_.tunables, knob, kernel)) search_->forbid(knob.name);
    }
  }

  [[nodiscard]] bool is_promising(const KnobSearch::Finalist& finalist) const {
    // One run of each is less exact than the confirmation.
    return !finalist.changes.empty() &&
           search_->original_us() / finalist.expected_us > kLeastPatchSpeedup - 0.005;
  }

  void search() {
    if (knobs_.empty()) return;
    // The user's own values are all tried, whatever the budget.
    const std::size_t own_values = count_own_values(knobs_);
    const std::size_t budget = static_cast<std::size_t>(request_.budget) + own_values;
    const std::size_t for_exploring = budget - std::min((budget - own_values) / 12, kRoundTrials);
    listener_.progress.begin("searching", 0.8, static_cast<double>(budget));
    std::size_t spent = run_first_round(std::min(for_exploring - own_values, 2 * kRoundTrials), own_values);
    const auto is_run = [&](const std::vector<Changes>& round) {
      run_round(round, {});
      spent += round.size();
      return !round.empty();
    };
    const auto has_promise = [&] { return is_promising(search_->finalists().front()); };
    // Some changes help only together, so one round of combinations is always tried.
    while (spent < for_exploring && is_run(search_->propose(std::min(for_exploring - spent, kRoundTrials))) &&
           (has_promise() || request_.budget > kDefaultBudget))
      continue;
    while (spent < budget && has_promise() && is_run(search_->propose_simpler(budget - spent))) continue;
  }

  [[nodiscard]] std::vector<SanitizerCheck> sanitizer_checks_for(const Changes& changes) const {
    std::vector<SanitizerCheck> checks;
    for (const auto& [name, kernel] : meter_->original().kernels) {
      auto own = knobs_ | std::views::filter([&, &kernel_name = name](const Knob& knob) {
                   return changes.contains(knob.name) && reaches(sources_.tunables, knob, kernel_name);
                 });
      if (!own.empty()) checks.push_back({name, CheckKind::kMemcheck});
      if (kernel.launches.at(0).shape.shared_bytes > 0 && std::ranges::any_of(own, may_cause_races))
        checks.push_back({name, CheckKind::kRacecheck});
    }
    return checks;
  }

  /// Returns the fault of the patch. If no other patch of a kernel would pass either, its knobs are
  /// forbidden.
  std::optional<Measurement> sanitizer_fault(std::size_t copy, const Changes& changes) {
    std::vector<SanitizerCheck> checks = sanitizer_checks_for(changes);
    is_sanitized_ = sanitize(bench_, *meter_, copy, checks);
    std::erase_if(checks,
                  [](const SanitizerCheck& check) { return check.result.outcome == CheckOutcome::kPassed; });
    if (!is_sanitized_ || checks.empty()) return std::nullopt;
    for (const auto& [kernel, tool, result] : checks) {
      if (result.outcome == CheckOutcome::kFailed) {
        std::vector<SanitizerCheck> original{{kernel, tool}};
        sanitize(bench_, *meter_, 0, original);
        if (original[0].result.outcome == CheckOutcome::kFailed)
          leave_alone(kernel, "for the original code, " + original[0].result.reason);
      } else if (tool == CheckKind::kMemcheck) {
        leave_alone(kernel, result.reason);
      } else {
        report_.notes.push_back(
            fmt::format("{} keeps its constants and is not coarsened, because {}. A smaller input may help.",
                        kernel, result.reason));
        for (const Knob& knob : knobs_) {
          if (may_cause_races(knob) && reaches(sources_.tunables, knob, kernel)) search_->forbid(knob.name);
        }
      }
    }
    const CheckResult& first = checks.front().result;
    return Measurement{first.outcome == CheckOutcome::kFailed ? Status::kWrongResult : Status::kTimeout,
                       first.reason};
  }

  /// Unset if the patch has failed, so that the next one should be tried.
  std::optional<Confirmation> try_finalist(const Changes& changes) {
    const Version version = version_of(changes);
    const std::size_t copy = bench_.copy_for(version);
    Confirmation confirmation;
    Measurement& result = confirmation.patched.result;
    // The build with fast math is needed later, and no run is timed now.
    std::string failure;
    for_each_in_parallel(has_fast_math_ ? 1 : 2, request_.jobs, [&](std::size_t i) {
      i == 0 ? failure = bench_.build(copy, version)
             : bench_.build(copy == 1 ? 2 : 1, {version.contents, true});
    });
    if (!failure.empty()) {
      result = {Status::kCompileError, std::move(failure)};
    } else if (std::optional<Measurement> fault = sanitizer_fault(copy, changes)) {
      result = std::move(*fault);
    } else {
      listener_.progress.begin("confirming", 0.95, 1);
      confirmation = confirm(bench_, *meter_, copy);
      reject_if_blocks_may_not_fit(confirmation.patched);
    }
    if (confirmation.patched.is_ok()) return confirmation;
    log_->add_final(changes, confirmation.patched, {});
    report_.why_no_patch = fmt::format("The best change, {}, failed: {}.", to_text(changes), result.reason);
    return std::nullopt;
  }

  void offer_fast_math(const Changes& changes, double kernel_us) {
    const Version version{version_of(changes).contents, true};
    const std::size_t copy = bench_.copy_for(version);
    if (!has_fast_math_ && bench_.build(copy, version).empty())
      report_.fast_math = measure_fast_math(bench_, *meter_, copy, kernel_us);
  }

  void choose_patch() {
    constexpr std::size_t kMostFinalists = 3;
    report_.why_no_patch = knobs_.empty() ? "Nothing that can be tuned was found."
                                          : fmt::format("No change saves {:.0f}% of the kernel time.",
                                                        100 * (kLeastPatchSpeedup - 1));
    std::optional<Confirmation> confirmation;
    Changes changes;
    for (std::set<Changes> tried; !confirmation && tried.size() < kMostFinalists; tried.insert(changes)) {
      const std::vector<KnobSearch::Finalist> finalists = search_->finalists();
      const auto next =
          std::ranges::find_if(finalists, [&](const auto& one) { return !tried.contains(one.changes); });
      if (next == finalists.end() || !is_promising(*next)) break;
      changes = next->changes;
      confirmation = try_finalist(changes);
    }
    const bool is_confirmed = confirmation && confirmation->why_not_faster.empty();
    const Outcome& original = confirmation ? confirmation->original : meter_->original();
    const TrialId baseline = log_->add_final(
        {}, original,
        confirmation ? confirmation->kernel.original.samples_us : std::vector{original.kernel_us()});
    const TrialId patched = confirmation ? log_->add_final(changes, confirmation->patched,
                                                           confirmation->kernel.changed.samples_us)
                                         : baseline;
    if (is_confirmed) {
      report_.why_no_patch.clear();
      if (meter_->is_serial())
        report_.notes.emplace_back(
            "Kernels were timed one at a time, because their blocks are brief. That adds about 2 µs to each "
            "launch of both programs.");
      report_.patch = describe_patch({sources_, knobs_, changes, edits_of(changes), *confirmation,
                                      request_.recipe, meter_->has_scatter(), is_sanitized_});
    } else if (confirmation) {
      report_.why_no_patch =
          fmt::format("The best change is {}, but {}.", to_text(changes), confirmation->why_not_faster);
    }
    listener_.progress.begin("finishing", 1, 1);
    if (request_.reads_counters) {
      store_.save_counters(baseline, count_heavy_kernels(bench_, *meter_, 0, sources_.tunables, original));
      if (is_confirmed)
        store_.save_counters(patched,
                             count_heavy_kernels(bench_, *meter_, bench_.copy_for(version_of(changes)),
                                                 sources_.tunables, confirmation->patched));
    }
    log_->finish(baseline, is_confirmed ? patched : baseline);
    is_confirmed ? offer_fast_math(changes, confirmation->kernel.changed.median_us)
                 : offer_fast_math({}, original.kernel_us());
  }

  const TuneRequest& request_;
  Store& store_;
  const TuneListener& listener_;
  Workbench bench_;
  std::optional<ProgramMeter> meter_;
  Sources sources_;
  std::vector<Knob> knobs_;
  std::optional<TrialLog> log_;
  std::optional<KnobSearch> search_;
  std::map<Changes, KernelRuns> bases_;  ///< The runs that changed only constants.
  bool has_fast_math_ = false;           ///< In the user's own build.
  bool is_sanitized_ = false;
  TuneReport report_;
};

}  // namespace

std::string program_name(const CommandLine& command) {
  const auto script = std::ranges::find_if(
      command, [](const std::string& word) { return word.ends_with(".py") || word.ends_with(".sh"); });
  return std::filesystem::path{script != command.end() ? *script : command.at(0)}.stem();
}

TuneReport tune_program(const TuneRequest& request, const Devices& devices, Store& store,
                        const TuneListener& listener) {
  return Tuning{request, store, listener}.run(devices);
}

}  // namespace gtune::program
