#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "tuner/cli/commands.hpp"
#include "tuner/cli/explain_choice.hpp"
#include "tuner/cli/explain_output.hpp"
#include "tuner/cli/explain_results.hpp"
#include "tuner/cli/findings_output.hpp"
#include "tuner/cli/profile_report.hpp"
#include "tuner/cli/quantities.hpp"

namespace gtune {
namespace {

class Explainer {
 public:
  explicit Explainer(const Invocation& invocation)
      : invocation_{invocation},
        flags_{invocation.flags},
        most_findings_{findings_wanted(flags_)},
        file_{invocation.database().string()},
        results_{invocation} {}

  Exit run() {
    if (flags_.trial && chooses_a_trial(flags_))
      throw InputError{"--trial names one trial, so leave out the flags that choose one"};
    if (results_.store() == nullptr) return print(from_winners_file());
    if (flags_.trial) return print(by_id());

    const std::vector<StoredRun> runs = runs_in_question();
    for (const StoredRun& run : runs) {
      if (run.kind == RunKind::kSweep) {
        if (const auto explained = from_sweep(run)) return print(*explained);
      } else if (!chooses_a_trial(flags_) && !flags_.against) {
        return explain_profile(invocation_, *results_.store(), run.id);
      } else if (flags_.subject) {
        throw InputError{
            fmt::format("run {} is a profile, which has no trials to choose from", *flags_.subject)};
      }
    }
    throw no_match(run_number() ? "run " + flags_.subject.value_or("") : file_);
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> run_number() const {
    return as_integer(flags_.subject.value_or(""));
  }

  [[nodiscard]] InputError no_match(const std::string& where) const {
    if (!chooses_a_trial(flags_)) return InputError{where + " has no trials; run the sweep again"};
    return InputError{where + " has no trial that these flags choose; `gtune best` lists the workloads"};
  }

  [[nodiscard]] InputError nothing_stored() const {
    const std::string family = flags_.subject ? find_family(invocation_.families, *flags_.subject).name()
                                              : invocation_.families.front()->name();
    return InputError{fmt::format("{} has no {}results; run `gtune sweep {}{}` first", file_,
                                  flags_.subject ? family + " " : "", family, invocation_.database_flag())};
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
      return flags_.subject && (run.kind != RunKind::kSweep || run.run.family != *flags_.subject);
    });
    if (runs.empty()) throw nothing_stored();
    // If no family understands --set, the latest says why.
    const auto understands = [&](const StoredRun& run) {
      return understands_sets(invocation_, run.run.family);
    };
    if (!flags_.sets.empty() && std::ranges::any_of(runs, understands))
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
    if (flags_.subject) {
      const auto is_it = [&](const RunTrial& entry) { return entry.trial.id == stored.trial.id; };
      const RunId latest = runs_in_question().front().id;
      if (run_number() ? std::ranges::none_of(results_.store()->run_trials(latest), is_it)
                       : stored.trial.workload.family != *flags_.subject) {
        throw InputError{fmt::format("trial {} is not one of {}{}'s; --trial needs no family or run",
                                     *flags_.trial, run_number() ? "run " : "", *flags_.subject)};
      }
    }
    return {results_.records_of(stored)};
  }

  [[nodiscard]] std::optional<ExplainedTrial> from_field(const TrialField& field,
                                                         const std::string& source) const {
    const RunTrial* chosen = choose_trial(field, invocation_);
    if (chosen == nullptr) return {};
    std::string why = fmt::format("The best for {} in {}", name(field.objective), source);
    if (flags_.baseline) why = "The baseline in " + source;
    if (!flags_.baseline && chooses_a_trial(flags_)) why += ", of the trials that the flags choose";
    if (chosen->trial.result.status != Status::kOk) why = "None of these trials passed in " + source;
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
      if (flags_.subject && trial.workload.family != *flags_.subject) continue;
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
      fmt::print("{}", (flags_.json ? head_to_head_json : head_to_head_text)(explained.records, other,
                                                                             most_findings_));
    } else {
      fmt::print("{}", (flags_.json ? explained_json : explained_text)(explained, most_findings_));
    }
    return Exit::kDone;
  }

  const Invocation& invocation_;
  const Flags& flags_;
  std::size_t most_findings_;
  std::string file_;
  StoredResults results_;
};

}  // namespace

Exit run_explain(const Invocation& invocation) { return Explainer{invocation}.run(); }

}  // namespace gtune
