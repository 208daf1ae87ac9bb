#include "profiler/analysis/program/program_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "db/records/names.hpp"
#include "db/records/units.hpp"
#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/kernel/residency.hpp"
#include "profiler/analysis/kernel_findings.hpp"
#include "profiler/analysis/program/phases.hpp"
#include "profiler/analysis/split.hpp"

namespace gtune {
namespace {

/// The launches of one kernel, in one shape, in the steady state.
struct HeavyKernel {
  std::uint32_t label = 0;
  std::uint32_t card = 0;
  double exposed_us = 0;
  std::vector<float> times_us;
  Whereabouts where;
};

std::vector<HeavyKernel> heavy_kernels_of(const CallFacts& facts, const Windows& steady) {
  constexpr std::size_t kMost = 5;
  constexpr double kLeastShare = 0.05;
  const LinkedTrace& trace = facts.trace;
  const auto faults = faults_of(trace.trace());
  // The time of a kernel that waits for its pages says nothing about the kernel.
  const auto counts = [&](const ProgramEvent& event) {
    return trace.activity(event) == Activity::kKernel && starts_within(steady, event) &&
           !faults.overlaps(event.start_ns, event.end_ns);
  };
  std::map<std::uint32_t, double> time_us;
  for (const ProgramEvent& event : trace.events()) {
    if (counts(event)) time_us[event.label] += in_us(event.duration_ns());
  }
  // Kernels that run side by side share the time.
  const Account& plain = facts.ledger[Cause::kCompute];
  const Account& conversions = facts.ledger[Cause::kConversion];
  const double exposure =
      std::min(1.0, (plain.exposed_us + conversions.exposed_us) / (plain.busy_us + conversions.busy_us));
  // A kernel's heaviest shape also stands for those that are too light to be judged alone.
  std::vector<std::pair<std::uint32_t, double>> shapes{time_us.begin(), time_us.end()};
  std::ranges::stable_sort(shapes, std::greater{}, [](const auto& shape) { return shape.second; });
  const double least_us = kLeastShare * facts.ledger.total_us;
  std::vector<HeavyKernel> kernels;
  std::map<std::string_view, std::size_t> heaviest;
  for (const auto& [label, busy_us] : shapes) {
    const auto [known, is_new] = heaviest.try_emplace(trace.trace().labels[label].name, kernels.size());
    const bool stands_alone = is_new || busy_us * exposure >= least_us;
    double& exposed_us =
        (stands_alone ? kernels.emplace_back(HeavyKernel{label}) : kernels[known->second]).exposed_us;
    exposed_us = std::min(exposed_us + busy_us * exposure, facts.ledger.compute_us());
  }
  std::erase_if(kernels, [&](const HeavyKernel& kernel) { return !(kernel.exposed_us >= least_us); });
  std::ranges::stable_sort(kernels, std::greater{}, &HeavyKernel::exposed_us);
  kernels.resize(std::min(kernels.size(), kMost));

  for (const ProgramEvent& event : trace.events()) {
    const auto kernel = std::ranges::find(kernels, event.label, &HeavyKernel::label);
    if (kernel == kernels.end() || !counts(event)) continue;
    kernel->card = trace.trace().lanes[event.lane].card.value_or(0);
    kernel->times_us.push_back(static_cast<float>(in_us(event.duration_ns())));
    const ProgramEvent* call = trace.call_of(event);
    kernel->where.note({&event, call, call != nullptr ? call->start_ns : 0}, event.duration_ns());
  }
  return kernels;
}

KernelFacts facts_of(HeavyKernel& kernel, const EventLabel& label, const CounterReport* report) {
  const auto middle = kernel.times_us.begin() + std::ssize(kernel.times_us) / 2;
  std::ranges::nth_element(kernel.times_us, middle);
  KernelFacts facts{.name = label.name, .time_us = *middle, .launch = label.launch};
  if (report == nullptr) return facts;
  for (const KernelCounters& counted : report->kernels) {
    if (counted.name == label.name && counted.launch == label.launch) facts.counters = counted.values;
  }
  return facts;
}

Verdict judge_clocks(const CallFacts& facts, const TracedCard& card, const Windows& steady) {
  const double top_mhz = card.top_clock_mhz.value_or(0);
  double sum_mhz = 0;
  int samples = 0;
  int throttled = 0;
  std::string reasons;
  for (const auto& [time_ns, conditions] : card.clocks) {
    if (!conditions.sm_clock_mhz || overlap_ns(steady, {time_ns, time_ns + 1}) == 0) continue;
    ++samples;
    // A card that rests lowers its clock too, and loses nothing by it.
    const std::string why = conditions.throttling.value_or("");
    sum_mhz += why.empty() ? top_mhz : *conditions.sm_clock_mhz;
    if (why.empty()) continue;
    ++throttled;
    reasons = why;
  }
  if (throttled == 0 || top_mhz <= 0) return {};
  const double mean_mhz = sum_mhz / samples;
  Finding finding = facts.finding(FindingId::kThrottled, Cause::kCompute,
                                  facts.ledger.compute_us() * (1 - mean_mhz / top_mhz));
  finding.claim = fmt::format(
      "The card held its clock down ({}) for {} of the time. The gain is the most, for kernels that the "
      "clock limits.",
      reasons, format_share(static_cast<double>(throttled) / samples));
  finding.evidence = {{"mean clock", mean_mhz, Unit::kMegahertz, EvidenceSource::kClocks},
                      {"top clock", top_mhz, Unit::kMegahertz, EvidenceSource::kClocks}};
  finding.advice =
      reasons.find("thermal") != std::string::npos
          ? "Cool the card better."
          : "Have its power limit raised, if its supply allows: nvidia-smi -q -d POWER shows it.";
  finding.place = {};
  return finding;
}

std::string without_counters(const std::set<FindingId>& ids, const std::vector<std::string>& kernels,
                             const CounterReport* counters) {
  std::vector<std::string_view> names;
  for (const FindingId id : ids) names.push_back(name(id));
  std::string remedy = "They need hardware counters: add --counters.";
  if (counters != nullptr)
    remedy = counters->unavailable.empty() ? "The card did not count what they need."
                                           : "They need hardware counters: " + counters->unavailable;
  return fmt::format("{}, for {}. {}", fmt::join(names, ", "), fmt::join(kernels, ", "), remedy);
}

/// To let kernels overlap, CUPTI adds code to each block. On an H100 that took up to 70 ns of a block's life.
std::optional<std::string> doubt_about(const KernelFacts& kernel, const DeviceInfo& card) {
  constexpr double kUsPerBlock = 0.07;
  constexpr double kNotable = 0.04;
  const std::optional<Residency> residency =
      kernel.launch ? residency_of(*kernel.launch, card) : std::nullopt;
  if (!residency || card.processors <= 0) return {};
  const std::int64_t full_waves = kernel.launch->blocks() / residency->blocks / card.processors;
  const double added = kUsPerBlock * static_cast<double>(full_waves) / kernel.time_us;
  if (added < kNotable) return {};
  return fmt::format(
      "The blocks of {} are so brief that tracing may add {} to its time, unless --serial is given.",
      short_name(kernel.name), format_share(added));
}

/// Where the loop has nothing to gain, the copies before and after it may have.
void add_findings_outside_loop(const LinkedTrace& trace, const Phases& phases, const Limits& limits,
                               std::vector<Finding>& findings) {
  constexpr double kLittleGain = 1.15;
  constexpr double kLeastOutside = 1.5;
  if (!phases.has_loop ||
      std::ranges::any_of(findings, [](const Finding& finding) { return finding.gain() >= kLittleGain; }))
    return;
  const Ledger ledger = ledger_of(trace, phases.all_work, limits);
  if (ledger.total_us <= 0) return;
  for (const auto rule : {judge_pageable_copies, judge_small_copies, judge_page_faults}) {
    Verdict verdict = rule({trace, ledger, limits});
    if (!verdict || verdict->gain() < kLeastOutside ||
        std::ranges::count(findings, verdict->id, &Finding::id) > 0)
      continue;
    verdict->claim +=
        " This lies outside the loop, so these times are of all the program's work on the card.";
    findings.push_back(std::move(*verdict));
  }
}

/// Returns the time of the kernels that are at their limits.
double add_kernel_findings(const CallFacts& facts, const Windows& steady, const std::vector<Limits>& limits,
                           const CounterReport* counters, ProgramAnalysis& analysis) {
  const ProgramTrace& trace = facts.trace.trace();
  double at_limit_us = 0;
  std::set<FindingId> undecided;
  std::vector<std::string> undecided_kernels;
  for (HeavyKernel& kernel : heavy_kernels_of(facts, steady)) {
    const EventLabel& label = analysis.heavy_kernels.emplace_back(trace.labels[kernel.label]);
    const KernelFacts known = facts_of(kernel, label, counters);
    if (const std::vector<FindingId> ids = undecidable(known); !ids.empty()) {
      undecided.insert(ids.begin(), ids.end());
      const std::string name = short_name(label.name);
      if (std::ranges::count(undecided_kernels, name) == 0) undecided_kernels.push_back(name);
    }
    if (const auto doubt = doubt_about(known, trace.cards.at(kernel.card).device))
      analysis.notes.push_back(*doubt);
    const Place place = kernel.where.place(facts.trace, true);
    for (Finding& finding :
         kernel_findings(known, trace.cards.at(kernel.card).device, limits.at(kernel.card))) {
      finding.after_us =
          facts.ledger.total_us - kernel.exposed_us * (1 - finding.after_us / finding.before_us);
      finding.before_us = facts.ledger.total_us;
      finding.evidence.push_back(
          {"its share of the time", kernel.exposed_us / finding.before_us, Unit::kFraction});
      finding.place = place;
      if (finding.id == FindingId::kAtLimit) at_limit_us += kernel.exposed_us;
      if (finding.id == FindingId::kAtLimit || finding.gain() >= kLeastGain)
        analysis.steady.findings.push_back(std::move(finding));
    }
  }
  if (!undecided.empty())
    analysis.steady.unjudged.push_back(without_counters(undecided, undecided_kernels, counters));
  return at_limit_us;
}

}  // namespace

ProgramAnalysis analyse_program(const ProgramTrace& trace, const std::vector<Limits>& limits,
                                const CounterReport* counters) {
  const LinkedTrace linked{trace};
  const Phases phases = phases_of(linked);
  ProgramAnalysis analysis{phases.has_loop, split_of(trace, phases.start_up),
                           split_of(trace, phases.wind_down), totals_of(linked)};
  if (duration_ns(phases.steady) == 0 || trace.cards.empty()) return analysis;

  Explanation& steady = analysis.steady;
  steady.split = split_of(trace, phases.steady);
  const std::vector<double>& card_us = analysis.totals.card_us;
  const auto busiest = static_cast<std::size_t>(std::ranges::max_element(card_us) - card_us.begin());
  const Ledger ledger = ledger_of(linked, phases.steady, limits.at(busiest));
  const CallFacts facts{linked, ledger, limits.at(busiest)};
  steady.findings = ledger_findings(facts);
  if (Verdict clocks = judge_clocks(facts, trace.cards[busiest], phases.steady);
      clocks && clocks->gain() >= kLeastGain)
    steady.findings.push_back(std::move(*clocks));

  constexpr double kNearlyAll = 0.9;
  if (Verdict link = judge_link_limit(facts)) {
    steady.findings.push_back(std::move(*link));
  } else if (add_kernel_findings(facts, phases.steady, limits, counters, analysis) >=
             kNearlyAll * ledger.total_us) {
    std::erase_if(steady.findings, [](const Finding& finding) {
      return finding.id != FindingId::kAtLimit && finding.id != FindingId::kThrottled;
    });
    steady.unjudged.clear();
  }
  add_findings_outside_loop(linked, phases, facts.limits, steady.findings);
  sort_by_gain(steady.findings);

  if (facts.limits.empty()) {
    steady.unjudged.emplace_back(
        "pageable-copies, small-copies and page-faults. They need the card's limits, which any `gtune sweep` "
        "on it measures.");
  }
  if (!trace.paging_recorded) {
    steady.unjudged.emplace_back(
        "page-faults. This system does not record the paging of managed memory, so its stalls read as "
        "compute.");
  }
  return analysis;
}

}  // namespace gtune
