// Scales the findings for a program's heaviest kernels to the whole program, and adds up each cause.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/analysis/program/heavy_kernels.hpp"
#include "profiler/analysis/program/program_rules.hpp"

namespace gtune {
namespace {

std::string without_counters(const std::set<FindingId>& ids, const std::vector<std::string>& kernels,
                             const CounterReport* counters, bool was_any_counted) {
  std::vector<std::string_view> names;
  for (const FindingId id : ids) names.push_back(name(id));
  std::string remedy = "They need hardware counters: add --counters.";
  if (counters != nullptr && !counters->unavailable.empty()) {
    remedy = "They need hardware counters: " + counters->unavailable;
  } else if (counters != nullptr) {
    remedy = was_any_counted ? "The GPU did not provide the counters that they need."
                             : "No counters were read for them: name them with --kernel.";
  }
  return fmt::format("{}, for {}. {}", fmt::join(names, ", "), fmt::join(kernels, ", "), remedy);
}

/// To let kernels overlap, CUPTI adds code to each block. On an H100 that took up to 70 ns of a block's life.
std::optional<std::string> doubt_about(const KernelFacts& kernel, const DeviceInfo& gpu) {
  constexpr double kUsPerBlock = 0.07;
  constexpr double kNotable = 0.04;
  const std::optional<Occupancy> occupancy = kernel.launch ? occupancy_of(*kernel.launch, gpu) : std::nullopt;
  if (!occupancy || gpu.processors <= 0) return {};
  const std::int64_t full_waves = kernel.launch->blocks() / occupancy->blocks / gpu.processors;
  const double added = kUsPerBlock * static_cast<double>(full_waves) / kernel.time_us;
  if (added < kNotable) return {};
  return fmt::format(
      "The blocks of {} are so short that tracing may add {} to its time. Use --serial to avoid that.",
      short_name(kernel.name), format_share(added));
}

bool has_children(const EventLabel& kernel, const Trace& trace) {
  const std::string children = std::string{kChildrenOf} + kernel.name;
  return std::ranges::count(trace.labels, children, &EventLabel::name) > 0;
}

/// Copies that kernels now hide become the bottleneck once the kernels are faster.
double least_total_us(const TimeBreakdown& steady) {
  return std::max(steady.upload_busy_us.value_or(0), steady.download_busy_us.value_or(0));
}

std::optional<std::string> note_on_overlap(const HeavyKernel& kernel, const EventLabel& label) {
  const double shared = 1 - kernel.time.alone_us / kernel.time.summed_us;
  if (shared < 0.5) return {};
  return fmt::format(
      "{} runs side by side with other launches for {} of its time. Its speedups count only the time that "
      "this overlap does not hide.",
      short_name(label.name), format_share(shared));
}

/// Empty for a kernel that can be judged.
std::string why_only_timed(const std::string& name) {
  if (name.starts_with(kChildrenOf))
    return "Work that is launched on the GPU is timed only as a whole. Launch it from the host to have it "
           "judged.";
  return name.starts_with(kGraphFrom) ? "While kernels run one at a time, a graph is timed only as a whole."
                                      : "";
}

void add_once(const std::optional<std::string>& text, std::vector<std::string>& texts) {
  if (text && std::ranges::count(texts, *text) == 0) texts.push_back(*text);
}

/// The shape of a launch is set by its caller, and so is the choice of a library's kernel.
Place place_of(const Finding& finding, Place of_launch) {
  const bool is_callers = finding.id == FindingId::kSmallGrid || finding.id == FindingId::kTailWave ||
                          finding.id == FindingId::kLowOccupancy || finding.place.is_in_library;
  if (finding.place.source.is_known() && !(is_callers && of_launch.source.is_known()))
    of_launch.source = finding.place.source;
  of_launch.is_in_library = finding.place.is_in_library;
  return of_launch;
}

/// Scales each kernel's findings to the program, and sums each cause over the kernels that have it.
class KernelJudge {
 public:
  KernelJudge(const CallFacts& facts, const std::vector<Peaks>& peaks, const CounterReport* counters,
              ProgramAnalysis& analysis)
      : facts_{facts}, trace_{facts.trace.trace()}, peaks_{peaks}, counters_{counters}, analysis_{analysis} {}

  void judge(HeavyKernel& kernel) {
    const EventLabel& label = trace_.labels[kernel.label];
    if (const std::string why = why_only_timed(label.name); !why.empty()) {
      if (kernel.is_heavy)
        analysis_.steady.unjudged.push_back(fmt::format("the {}. {}", short_name(label.name), why));
      return;
    }
    const KernelFacts known = facts_of(kernel, trace_, counters_);
    if (kernel.is_heavy) take_note_of(kernel, known);
    library_us_ += known.is_in_library ? kernel.exposed_us : 0;
    const bool is_parent = has_children(label, trace_);
    for (Finding& finding :
         kernel_findings(known, trace_.gpus.at(kernel.gpu).device, peaks_.at(kernel.gpu))) {
      // A parent's children use what it leaves idle.
      if (!is_parent || !needs_idle_resources(finding.id))
        add(kernel, std::move(finding), !known.counters.empty());
    }
  }

  JudgedKernels finish() {
    std::vector<Finding>& findings = analysis_.steady.findings;
    const double total_us = facts_.attribution.total_us;
    const auto at_limit =
        std::ranges::find(sums_, FindingId::kAtLimit, [](const Sum& sum) { return sum.finding.id; });
    const double at_limit_us = at_limit == sums_.end() ? 0 : at_limit->exposed_us;
    std::vector<std::string> too_small;
    bool has_gain = false;
    for (Sum& sum : sums_) {
      Finding& finding = sum.finding;
      const double own_speedup = finding.speedup();
      finding.before_us = total_us;
      finding.after_us = std::max(total_us - std::max(0.0, facts_.at_hosts_pace(sum.saved_us)),
                                  std::min(total_us, least_total_us(*analysis_.steady.breakdown)));
      const bool is_worth_showing = finding.speedup() >= kLeastSpeedup;
      if (!is_worth_showing && !sum.is_counted) continue;
      finding.place = place_of(finding, sum.costliest->where.place(facts_.trace, true));
      if (!is_worth_showing &&
          (finding.id != FindingId::kAtLimit || sum.exposed_us < kLeastShareAtLimit * total_us)) {
        if (finding.id != FindingId::kAtLimit)
          too_small.push_back(
              fmt::format("{} could be {} as fast ({}{})", short_name(finding.place.kernel),
                          format_speedup(own_speedup), name(finding.id),
                          finding.place.source.is_known() ? ", at " + finding.place.source.text() : ""));
        continue;
      }
      has_gain |= is_worth_showing;
      finding.evidence.push_back(
          {sum.kernels.size() > 1 ? "their share of the time" : "its share of the time",
           sum.exposed_us / total_us, Unit::kFraction});
      if (sum.kernels.size() > 1) finding.claim += others_text(sum.kernels);
      if (!finding.place.is_in_library && is_worth_showing &&
          !has_source_lines(trace_.code_of({.name = finding.place.kernel})))
        add_once(std::string{kNoSourceLines}, analysis_.notes);
      findings.push_back(std::move(finding));
    }
    if (!has_gain && !too_small.empty())
      analysis_.notes.push_back(
          fmt::format("{}. That would save the program less than 5%.", fmt::join(too_small, "; ")));
    if (!undecided_.empty())
      analysis_.steady.unjudged.push_back(
          without_counters(undecided_, undecided_kernels_, counters_, is_any_undecided_counted_));
    return {at_limit_us, library_us_};
  }

 private:
  static constexpr double kLeastShareAtLimit = 0.05;
  static constexpr std::string_view kNoSourceLines =
      "To have findings name a kernel's own line, compile it with nvcc's or NVRTC's -lineinfo, which does "
      "not slow it.";

  /// A finding for the kernel that loses the most, with the times of all that have its cause.
  struct Sum {
    Finding finding;
    const HeavyKernel* costliest = nullptr;
    double largest_us = 0;
    double saved_us = 0;
    double exposed_us = 0;
    bool is_counted = false;
    std::set<std::string> kernels;
  };

  static std::string others_text(const std::set<std::string>& kernels) {
    return kernels.size() == 2 ? " The same holds for one other kernel."
                               : fmt::format(" The same holds for {} other kernels.", kernels.size() - 1);
  }

  void take_note_of(const HeavyKernel& kernel, const KernelFacts& known) {
    analysis_.heavy_kernels.push_back(kernel_to_count(trace_, kernel.label));
    if (kernel.exposed_us * kLeastSpeedup < (kLeastSpeedup - 1) * facts_.attribution.total_us) return;
    if (const std::vector<FindingId> ids = undecidable(known); !ids.empty()) {
      undecided_.insert(ids.begin(), ids.end());
      is_any_undecided_counted_ |= !known.counters.empty();
      add_once(short_name(known.name), undecided_kernels_);
    }
    if (!known.is_in_library)
      add_once(doubt_about(known, trace_.gpus.at(kernel.gpu).device), analysis_.notes);
    add_once(note_on_overlap(kernel, trace_.labels[kernel.label]), analysis_.notes);
  }

  /// What bounds one kernel says nothing about another, so only the specific causes and `at-limit` add up.
  void add(const HeavyKernel& kernel, Finding finding, bool is_counted) {
    const double saved_us = kernel.time.saved_us(finding.id, finding.after_us / finding.before_us) *
                            kernel.exposed_us / kernel.time.divided_us();
    auto sum = std::ranges::find_if(sums_, [&](const Sum& known) {
      const bool adds_up = !names_a_unit(finding.id) || known.kernels.contains(finding.place.kernel);
      return adds_up && known.finding.id == finding.id &&
             (known.finding.place.is_in_library == finding.place.is_in_library ||
              finding.id == FindingId::kAtLimit);
    });
    if (sum == sums_.end()) sum = sums_.emplace(sum);
    sum->saved_us += saved_us;
    sum->exposed_us += kernel.exposed_us;
    sum->is_counted |= is_counted;
    sum->kernels.insert(finding.place.kernel);
    if (sum->costliest != nullptr && saved_us <= sum->largest_us) return;
    sum->finding = std::move(finding);
    sum->costliest = &kernel;
    sum->largest_us = saved_us;
  }

  const CallFacts& facts_;
  const Trace& trace_;
  const std::vector<Peaks>& peaks_;
  const CounterReport* counters_;
  ProgramAnalysis& analysis_;
  std::vector<Sum> sums_;
  std::set<FindingId> undecided_;
  std::vector<std::string> undecided_kernels_;
  bool is_any_undecided_counted_ = false;
  double library_us_ = 0;
};

}  // namespace

JudgedKernels add_kernel_findings(const CallFacts& facts, const Windows& steady,
                                  const std::vector<Peaks>& peaks, const CounterReport* counters,
                                  ProgramAnalysis& analysis) {
  std::vector<HeavyKernel> kernels = heavy_kernels_of(facts, steady, counters);
  KernelJudge judge{facts, peaks, counters, analysis};
  for (HeavyKernel& kernel : kernels) judge.judge(kernel);
  return judge.finish();
}

}  // namespace gtune
