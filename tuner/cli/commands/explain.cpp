
#include <algorithm>
#include <limits>
#include <set>

#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/explanation.hpp"
#include "tuner/results/trial_choice.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {
namespace {

struct ExplainFlags : Syntax {
  ExplainFlags()
      : Syntax{"explain", "Say what limits a run, what to change, and the speedup to expect",
               DatabaseUse::kOwnOrExample} {}

  const FlagText& subject = add_text({"subject", "", "A family, or the number of a run [the latest run]"});
  const FlagText& trial = add_text({"--trial", "N", "Explain this trial"});
  const FlagText& against = add_text({"--against", "N", "Say why one of the two trials beats the other"});
  WorkloadFlags workload{add_list({"--size", "WxH", "Choose the run's best trial of this size"}),
                         add_list({"--precision", "P", "Of this precision"}),
                         add_list({"--batch", "N", "Of this batch"}),
                         add_list({"--memory", "M", "In this memory mode"}),
                         add_list({"--set", "NAME=V", "With this setting, variant or parameter"})};
  const bool& baseline = add_switch({"--baseline", "", "Choose the baseline"});
  FindingsFlags findings{*this};

  [[nodiscard]] bool chooses_a_trial() const {
    const auto& [sizes, precisions, batches, memory, sets] = workload;
    return baseline || !sizes.empty() || !precisions.empty() || !batches.empty() || !memory.empty() ||
           !sets.empty();
  }
};

class Explainer {
 public:
  Explainer(const Invocation& invocation, const ExplainFlags& flags)
      : invocation_{invocation},
        flags_{flags},
        subject_{invocation.family(flags.subject)},
        most_findings_{flags.findings.most_findings()},
        file_{invocation.database().string()},
        results_{file_, subject_.known, !flags.findings.no_counters} {}

  Exit run() {
    if (flags_.trial && flags_.chooses_a_trial())
      throw InputError{"--trial names one trial, so leave out the flags that choose one"};
    if (results_.store() == nullptr) return print(from_winners_file());
    if (flags_.trial) return print(by_id());

    const std::vector<StoredRun> runs = runs_in_question();
    for (const StoredRun& run : runs) {
      if (run.kind == RunKind::kSweep) {
        if (const auto explained = from_sweep(run)) return print(*explained);
      } else if (!flags_.chooses_a_trial() && !flags_.against) {
        return print_profile(*results_.store(), run.id);
      } else if (subject_.name) {
        throw InputError{
            fmt::format("run {} is a profile, which has no trials to choose from", *subject_.name)};
      }
    }
    throw no_match(run_number() ? "run " + subject_.name.value_or("") : file_);
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> run_number() const {
    return as_number(subject_.name.value_or(""));
  }

  [[nodiscard]] InputError no_match(const std::string& where) const {
    if (!flags_.chooses_a_trial()) return InputError{where + " has no trials; run the sweep again"};
    return InputError{where + " has no trial that these flags choose; `gtune best` lists the workloads"};
  }

  [[nodiscard]] InputError nothing_stored() const {
    const std::string family = subject_.name ? find_family(subject_.known, *subject_.name).name()
                                             : invocation_.families.front()->name();
    return InputError{fmt::format("{} has no {}results; run `gtune sweep {}{}` first", file_,
                                  subject_.name ? family + " " : "", family, invocation_.database_flag())};
  }

  /// Null for a user's file that the command does not name, and for a function, whose settings and
  /// parameters depend on the call.
  [[nodiscard]] const Family* family_that_reads_sets(const std::string& family) const {
    const auto found = std::ranges::find(subject_.known, family, &Family::name);
    return found == subject_.known.end() || as_function_family(**found) != nullptr ? nullptr : *found;
  }

  [[nodiscard]] Assignments assignments_for(const std::string& family,
                                            const std::vector<RunTrial>& trials) const {
    const WorkloadFlags& workload = flags_.workload;
    if (workload.sets.empty()) return {};
    const Family* reader = family_that_reads_sets(family);
    return reader != nullptr ? workload.assignments_for(*reader) : assignments_among(trials, workload.sets);
  }

  /// Whether the run's family has every variant, parameter and setting that --set names.
  [[nodiscard]] bool understands_sets(const StoredRun& run) const try {
    const std::string& family = run.run.family;
    static_cast<void>(assignments_for(family, family_that_reads_sets(family) != nullptr
                                                  ? std::vector<RunTrial>{}
                                                  : results_.store()->run_trials(run.id)));
    return true;
  } catch (const InputError&) {
    return false;
  }

  [[nodiscard]] TrialFilter filter_for(const std::vector<RunTrial>& trials) const {
    const WorkloadFlags& workload = flags_.workload;
    std::vector<Shape> sizes;
    for (const std::string& text : split_lists(workload.sizes)) sizes.push_back(parse_shape(text));
    return {sizes, workload.precision_list(), workload.batch_list(), workload.modes(),
            assignments_for(trials.front().trial.workload.family, trials)};
  }

  /// The latest first.
  [[nodiscard]] std::vector<StoredRun> runs_in_question() const {
    std::vector<StoredRun> runs = results_.store()->runs();
    std::ranges::reverse(runs);
    if (const auto number = run_number()) {
      const auto run = std::ranges::find(runs, RunId{*number}, &StoredRun::id);
      if (run != runs.end()) return {*run};
      throw InputError{fmt::format(
          "{} has no run {}; {}", file_, *number,
          runs.empty() ? "it has none at all"
                       : fmt::format("the latest is {}", static_cast<std::int64_t>(runs.front().id)))};
    }
    std::erase_if(runs, [&](const StoredRun& run) {
      return subject_.name && (run.kind != RunKind::kSweep || run.run.family != *subject_.name);
    });
    if (runs.empty()) throw nothing_stored();
    // If no family understands --set, the latest says why.
    const auto understands = [&](const StoredRun& run) { return understands_sets(run); };
    if (!flags_.workload.sets.empty() && std::ranges::any_of(runs, understands))
      std::erase_if(runs, std::not_fn(understands));
    return runs;
  }

  [[nodiscard]] DeviceTrial trial_named(const char* flag, const std::string& text) const {
    const std::int64_t number = parse_integer(flag, text, 1, std::numeric_limits<std::int64_t>::max());
    if (std::optional<DeviceTrial> found = results_.store()->trial(TrialId{number})) return std::move(*found);
    throw InputError{
        fmt::format("{} has no trial {}; `gtune export FAMILY -o trials.csv` lists them", file_, number)};
  }

  [[nodiscard]] ExplainedTrial by_id() const {
    const DeviceTrial stored = trial_named("--trial", flags_.trial.value_or(""));
    if (subject_.name) {
      const auto is_it = [&](const RunTrial& entry) { return entry.trial.id == stored.trial.id; };
      const RunId latest = runs_in_question().front().id;
      if (run_number() ? std::ranges::none_of(results_.store()->run_trials(latest), is_it)
                       : stored.trial.workload.family != *subject_.name) {
        throw InputError{fmt::format("trial {} is not one of {}{}'s; --trial needs no family or run",
                                     *flags_.trial, run_number() ? "run " : "", *subject_.name)};
      }
    }
    return {results_.records_of(stored)};
  }

  [[nodiscard]] std::optional<ExplainedTrial> from_field(const TrialField& field,
                                                         const std::string& source) const {
    if (field.trials.empty()) return {};
    const RunTrial* chosen = choose_trial(field, filter_for(field.trials));
    if (chosen != nullptr && flags_.baseline) chosen = baseline_for(field, chosen->trial);
    if (chosen == nullptr) return {};
    std::string why = fmt::format("The best for {} in {}", name(field.objective), source);
    if (flags_.baseline) why = "The baseline in " + source;
    if (!flags_.baseline && flags_.chooses_a_trial()) why += ", of the trials that the flags choose";
    if (!is_ok(chosen->trial)) why = "None of these trials passed in " + source;
    ExplainedTrial explained{results_.records_of({chosen->device, chosen->trial}), {}, why + "."};
    if (const RunTrial* baseline = baseline_for(field, chosen->trial))
      explained.baseline = baseline->trial.id;
    return explained;
  }

  [[nodiscard]] std::optional<ExplainedTrial> from_sweep(const StoredRun& run) const {
    const Store& store = *results_.store();
    TrialField field{store.run_trials(run.id), run.run.objective,
                     [&](TrialId id) { return store.energy(id); }};
    // A GPU's sweep also tunes the CPU, to compare.
    std::erase_if(field.trials,
                  [&](const RunTrial& entry) { return entry.device.kind != run.run.device.kind; });
    std::optional<ExplainedTrial> explained =
        from_field(field, fmt::format("run {}{}", static_cast<std::int64_t>(run.id),
                                      run.finished ? "" : ", which is unfinished"));
    if (explained) explained->run = run.id;
    return explained;
  }

  [[nodiscard]] ExplainedTrial from_winners_file() const {
    if (flags_.trial || flags_.against || flags_.baseline || run_number())
      throw InputError{file_ +
                       " holds only winners: no runs, trial ids or baselines. Those are in the database"};
    TrialField field;
    std::set<std::string> families;
    for (const auto& [device, trial] : results_.exported_winners()) {
      if (subject_.name && trial.workload.family != *subject_.name) continue;
      families.insert(trial.workload.family);
      field.trials.push_back({device, trial, {Role::kWinner}});
    }
    if (families.empty()) throw nothing_stored();
    if (families.size() > 1)
      throw InputError{fmt::format("name one of {}'s families: {}", file_, fmt::join(families, ", "))};
    const auto on_cpu = [](const RunTrial& entry) { return entry.device.kind == DeviceKind::kCpu; };
    if (!std::ranges::all_of(field.trials, on_cpu)) std::erase_if(field.trials, on_cpu);
    if (std::optional<ExplainedTrial> explained = from_field(field, file_)) return std::move(*explained);
    throw no_match(file_);
  }

  [[nodiscard]] Exit print(const ExplainedTrial& explained) const {
    if (flags_.against) {
      const TrialRecords other = results_.records_of(trial_named("--against", *flags_.against));
      fmt::print("{}", (invocation_.json ? head_to_head_json : head_to_head_text)(explained.records, other,
                                                                                  most_findings_));
    } else {
      fmt::print("{}", (invocation_.json ? explained_json : explained_text)(explained, most_findings_));
    }
    return Exit::kDone;
  }

  [[nodiscard]] Exit print_profile(const Store& store, RunId run) const {
    const Profile profile = store.profile(run).value();
    const CounterReport* counters =
        profile.counters && !flags_.findings.no_counters ? &*profile.counters : nullptr;
    const ProgramAnalysis analysis =
        analyse_program(profile.trace, stored_peaks(store, profile.trace), counters, profile.program);
    const ProfileReport report{run, profile, analysis, most_findings_};
    fmt::print("{}", invocation_.json ? profile_json(report) : profile_text(report));
    return Exit::kDone;
  }

  const Invocation& invocation_;
  const ExplainFlags& flags_;
  NamedFamily subject_;
  std::size_t most_findings_;
  std::string file_;
  StoredResults results_;
};

Exit run_explain(const Invocation& invocation, const ExplainFlags& flags) {
  label_example(invocation);
  if (invocation.has_no_results_yet()) {
    throw InputError{"there is nothing to explain yet; run `gtune sweep " +
                     invocation.families.front()->name() + "` first"};
  }
  return Explainer{invocation, flags}.run();
}

}  // namespace

Subcommand explain_command() { return subcommand(run_explain); }

}  // namespace gtune
