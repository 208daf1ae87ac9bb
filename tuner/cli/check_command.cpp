#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>

#include "common/units.hpp"
#include "db/records/json_support.hpp"
#include "db/winners_file.hpp"
#include "profiler/analysis/comparison/noise.hpp"
#include "tuner/check/check.hpp"
#include "tuner/check/host_load.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/feasibility.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/spec_setup.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/images/image.hpp"
#include "tuner/sweep/winner_choice.hpp"
#include "tuner/worker/gpu_lock.hpp"

namespace gtune {
namespace {

constexpr std::chrono::milliseconds kPauseBetweenRounds{400};

struct CheckReport {
  DeviceInfo device;
  double fail_over = 0;
  std::vector<CheckedWinner> winners;
  std::vector<std::string> notes;

  [[nodiscard]] std::ptrdiff_t count(CheckVerdict verdict) const {
    return std::ranges::count(winners, verdict,
                              [](const CheckedWinner& winner) { return winner.judgement.value().verdict; });
  }

  /// The worst of them.
  [[nodiscard]] CheckVerdict verdict() const {
    CheckVerdict worst = CheckVerdict::kOk;
    for (const CheckedWinner& winner : winners) worst = std::max(worst, winner.judgement.value().verdict);
    return worst;
  }
};

std::string model_text(const DeviceInfo& device) {
  if (device.kind == DeviceKind::kCpu) return fmt::format("{} ({} threads)", device.name, device.processors);
  return fmt::format("{} ({} multiprocessors, {})", device.name, device.processors,
                     format_bytes(device.memory_bytes));
}

std::string models_text(const std::vector<Winner>& winners) {
  std::set<std::string> models;
  for (const Winner& winner : winners) models.insert(model_text(winner.device));
  return printable(fmt::format("{}", fmt::join(models, ", ")));
}

double fail_over_of(const Flags& flags) {
  if (!flags.fail_over) return CheckOptions{}.fail_over;
  const double fraction = parse_fraction("--fail-over", *flags.fail_over);
  // Read as 500%, a bare 5 would let everything pass.
  if (fraction >= 1 && flags.fail_over->find('%') == std::string::npos)
    throw InputError{
        fmt::format("--fail-over {0} is ambiguous; write {0}% if that is meant", *flags.fail_over)};
  return fraction;
}

CheckOptions check_options(const Flags& flags, const std::vector<Winner>& committed) {
  CheckOptions options{fail_over_of(flags)};
  if (!flags.input) return options;
  Image image = read_image(*flags.input, axes_named(flags.axes));
  if (std::ranges::none_of(committed, [&](const Winner& winner) {
        return winner.trial.workload.size == Size{image.width, image.height};
      })) {
    throw InputError{
        fmt::format("{} is {}x{}, and no winner has that size", *flags.input, image.width, image.height)};
  }
  return {options.fail_over, {image.precision, std::move(image.pixels)}, {image.width, image.height}};
}

/// A file with a GPU's winners asks for a GPU, so that a runner that has lost its own does not pass.
DeviceMaker device_maker(const Invocation& invocation, const std::vector<Winner>& committed) {
  const auto on_gpu = [](const Winner& winner) { return winner.device.kind == DeviceKind::kGpu; };
  if (invocation.flags.gpu || (!invocation.flags.cpu && std::ranges::any_of(committed, on_gpu)))
    return [&invocation, ordinal = invocation.gpu_ordinal()] { return invocation.start_gpu(ordinal); };
  return [&invocation] { return invocation.start_cpu(); };
}

void require_host_memory(const Family& family, const DeviceInfo& device, const std::vector<Winner>& winners) {
  for (const Winner& winner : winners) {
    if (is_runnable(family, {device, winner.trial}))
      require_room(family, winner.trial.workload, !is_on_gpu(winner.trial));
  }
}

std::vector<std::string> check_notes(const DeviceInfo& device, const std::vector<Winner>& own,
                                     std::size_t committed) {
  std::vector<std::string> notes;
  if (committed > own.size())
    notes.push_back(fmt::format("{} winners in the file are for other devices, and were not checked.",
                                committed - own.size()));
  const auto other =
      std::ranges::find_if(own, [&](const Winner& winner) { return winner.device.driver != device.driver; });
  if (other != own.end())
    notes.push_back(fmt::format("The driver is {}, and was {}.", device.driver, other->device.driver));
  if (std::ranges::any_of(own, [&](const Winner& winner) {
        return winner.device.host == device.host &&
               noise_between(winner, device) == NoiseSource::kAnyHostOfItsType;
      })) {
    notes.emplace_back(
        "Times that depend on the host get a wide threshold, since the file does not show that "
        "this machine measured them. For a tight one, sweep here with --fresh and export again.");
  }
  return notes;
}

Json round_json(const CheckRound& round) {
  const Measurement& result = round.result;
  const auto if_timed = [&](double time_us) { return result.status == Status::kOk ? Json(time_us) : Json{}; };
  return {{"status", result.status},
          {"reason", result.reason},
          {"time_us", if_timed(result.timing.median_us)},
          {"low_us", if_timed(result.timing.low_us)},
          {"high_us", if_timed(result.timing.high_us)},
          {"samples_us", result.timing.samples_us},
          {"conditions", result.conditions},
          {"core_share", round.core_share}};
}

std::string check_json(const Flags& flags, const CheckReport& report) {
  Json winners = Json::array();
  for (const auto& [committed, rounds, judgement] : report.winners) {
    const Trial& trial = committed.trial;
    const std::optional<double> time_us = best_time_us(rounds);
    Json measured = Json::array();
    for (const CheckRound& round : rounds) measured.push_back(round_json(round));
    winners.push_back({{"workload", trial.workload},
                       {"caller_memory", caller_memory(memory_mode(trial.config))},
                       {"config", trial.config},
                       {"committed_us", trial.result.timing.median_us},
                       {"time_us", time_us},
                       {"ratio", time_us ? Json(*time_us / trial.result.timing.median_us) : Json{}},
                       {"threshold", judgement.value().threshold},
                       {"verdict", judgement.value().verdict},
                       {"reason", judgement.value().reason},
                       {"rounds", measured}});
  }
  return text_of({{"family", flags.family},
                  {"against", flags.against},
                  {"device", report.device},
                  {"fail_over", report.fail_over},
                  {"verdict", report.verdict()},
                  {"regressions", report.count(CheckVerdict::kRegression)},
                  {"inconclusive", report.count(CheckVerdict::kInconclusive)},
                  {"notes", report.notes},
                  {"winners", winners}});
}

/// Claims nothing about the winners that could not be judged.
std::string check_outcome(const CheckReport& report) {
  std::vector<std::string> counts;
  for (const CheckVerdict verdict : every<CheckVerdict>()) {
    if (report.count(verdict) > 0)
      counts.push_back(fmt::format("{}: {}", name(verdict), report.count(verdict)));
  }
  const std::ptrdiff_t passed = report.count(CheckVerdict::kOk);
  const std::ptrdiff_t all = std::ssize(report.winners);
  std::string outcome = "No winner could be judged";
  if (report.verdict() == CheckVerdict::kRegression) {
    outcome = fmt::format("Regression in {} of {}", report.count(CheckVerdict::kRegression), all);
  } else if (passed == all) {
    outcome = fmt::format("No regression found at a threshold of {:g}%", 100 * report.fail_over);
  } else if (passed > 0) {
    outcome = fmt::format("{} of {} winners could not be judged; the rest passed at {:g}%", all - passed, all,
                          100 * report.fail_over);
  }
  return fmt::format("{} ({}).\n", outcome, fmt::join(counts, ", "));
}

std::string check_text(const Flags& flags, const CheckReport& report) {
  Table table{"llrrrrrl"};
  table.add({"workload", "data in", "committed", "now", "change", "fails over", "rounds", "verdict"});
  for (const auto& [committed, rounds, judgement] : report.winners) {
    const Trial& trial = committed.trial;
    const double committed_us = trial.result.timing.median_us;
    const std::optional<double> time_us = best_time_us(rounds);
    const std::string memory{name(caller_memory(memory_mode(trial.config)))};
    const auto& [verdict, reason, threshold] = judgement.value();
    table.add({to_text(trial.workload), memory, format_time(committed_us),
               time_us ? format_time(*time_us) : "",
               time_us ? fmt::format("{:+.1f}%", 100 * (*time_us / committed_us - 1)) : "",
               threshold ? fmt::format("{:+.1f}%", 100 * *threshold) : "", std::to_string(rounds.size()),
               std::string{name(verdict)}});
    if (!reason.empty()) table.add({"  " + reason});
  }
  std::string text =
      printable(fmt::format("{} on {}, against {}", *flags.family, report.device.name, *flags.against)) +
      "\n\n" + table.text() + "\n";
  for (const std::string& note : report.notes) text += paragraph("", note);
  return text + check_outcome(report);
}

}  // namespace

Exit run_check(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  const Family& family = invocation.family();
  const std::string& file = flags.against.value();
  const std::vector<Winner> committed = winners_in(file, invocation);
  if (committed.empty()) {
    throw InputError{
        fmt::format("{0} has no winners for {1}; run `gtune sweep {1}`, then `gtune export {1} -o FILE.json`",
                    file, family.name())};
  }
  const CheckOptions options = check_options(flags, committed);
  const DeviceMaker make_device = device_maker(invocation, committed);
  const DeviceInfo device = make_device()->describe();
  const std::vector<Winner> own = winners_for(device, committed);
  if (own.empty()) {
    throw NoDeviceError{fmt::format("{} has no {} winners for {}, only for {}; sweep here and export again",
                                    printable(file), family.name(), model_text(device),
                                    models_text(committed))};
  }
  require_host_memory(family, device, own);

  const GpuLock lock{device};
  const std::unique_ptr<Compiler> compiler = start_compilers(SweepOptions{}.compile_timeout_s);
  if (invocation.spec) settle_compiler(*invocation.spec, device, {own.front().trial.workload}, *compiler);
  const CheckDevices devices{*compiler, device, make_device, probe_core_share,
                             [] { std::this_thread::sleep_for(kPauseBetweenRounds); }};
  CheckReport report{device, options.fail_over, {}, check_notes(device, own, committed.size())};
  {
    ProgressBar progress;
    report.winners = check_winners(family, own, options, devices, progress);
  }
  fmt::print("{}", flags.json ? check_json(flags, report) : check_text(flags, report));
  if (report.verdict() == CheckVerdict::kRegression) return Exit::kRegression;
  if (report.count(CheckVerdict::kOk) > 0) return Exit::kDone;
  fmt::print(stderr, "gtune: the check has not passed, because it could judge no winner's time\n");
  return Exit::kFailed;
}

}  // namespace gtune
