// Finds chains of elementwise kernels that hand their results on through memory.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "common/symbol_names.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"
#include "profiler/analysis/program/program_rules.hpp"

namespace gtune {
namespace {

/// Longer chains are judged in pieces, and a compiler would not fuse much more either.
constexpr std::size_t kLongestChain = 2048;
constexpr std::size_t kLongestFusion = 128;

struct Pass {
  const TraceEvent* kernel = nullptr;
  std::vector<std::uint64_t> reads;
  std::vector<std::uint64_t> writes;
  /// Frameworks pass a buffer that changes in place twice, once to read and once to write.
  bool may_read_its_output = false;
  std::string_view function;  ///< The script's. Empty outside Python.

  [[nodiscard]] double time_us() const { return in_us(kernel->duration_ns()); }
  [[nodiscard]] double operands() const { return static_cast<double>(reads.size() + writes.size()); }
};

/// Which of a kernel's operands it writes, by the habits of whoever made it.
enum class Outputs : std::uint8_t { kNotElementwise, kFirst, kLast, kBySignature };

Outputs outputs_of(const std::string& name, const KernelCode& code, Framework framework,
                   std::size_t operands) {
  if (!has_independent_threads(code)) return Outputs::kNotElementwise;
  if (contains_any(name, {"at::native::"})) {
    const bool maps_elements =
        contains_any(name, {"elementwise_kernel<"}) && !contains_any(name, {"index_", "scatter_gather"});
    return maps_elements ? Outputs::kFirst : Outputs::kNotElementwise;
  }
  if (name.starts_with("cupy_") && contains_any(name, {"__"})) return Outputs::kLast;
  if (is_library_kernel(name)) return Outputs::kNotElementwise;
  // A stencil or a product reads each buffer several times for each result.
  const double loads = executed(code, any_of_kind({Operation::kLoad}));
  if (loads > static_cast<double>(operands) * executed(code, any_of_kind({Operation::kStore})))
    return Outputs::kNotElementwise;
  if (framework == Framework::kJax) return Outputs::kLast;
  // Without const, or without a signature, the inputs cannot be told from the outputs, which mostly come
  // last.
  return contains_any(name, {" const*"}) ? Outputs::kBySignature : Outputs::kLast;
}

class ChainFinder {
 public:
  explicit ChainFinder(const LinkedTrace& trace) : trace_{trace} {}

  void add(const TraceEvent& kernel) {
    const TraceEvent* call = trace_.call_of(kernel);
    const Operands& operands = trace_.trace().operands[call != nullptr ? call->memory : 0];
    std::vector<Pass>& chain = chains_[kernel.lane];
    if (!operands.empty() && !outputs_.contains(kernel.label)) learn(kernel, *call, operands.size());
    const auto outputs = outputs_.find(kernel.label);
    const bool is_elementwise = outputs != outputs_.end() && outputs->second != Outputs::kNotElementwise;
    if (!is_elementwise && call != nullptr) mixed_functions_.insert(trace_.site_of(*call).function_name());
    // torch.compile also fuses a sum or a mean with the kernel that makes its input.
    if (!chain.empty() && !chain.back().writes.empty() && chain.size() < kLongestChain && call != nullptr &&
        chain.back().function == trace_.site_of(*call).function_name() &&
        contains_any(trace_.name(kernel), {"at::native::reduce_kernel<"})) {
      elementwise_us += in_us(kernel.duration_ns());
      const Pass reduction{
          .kernel = &kernel, .reads = chain.back().writes, .function = trace_.site_of(*call).function_name()};
      return chain.push_back(reduction);
    }
    if (is_elementwise) elementwise_us += in_us(kernel.duration_ns());
    if (!is_elementwise || operands.empty() || chain.size() == kLongestChain) close(chain);
    if (!is_elementwise || operands.empty()) return;
    const CallSite& site = trace_.site_of(*call);
    const bool is_scripts = site.framework != Framework::kNone;
    Pass& pass = chain.emplace_back(Pass{.kernel = &kernel,
                                         .may_read_its_output = !is_scripts,
                                         .function = is_scripts ? site.function_name() : ""});
    for (const Operand& operand : operands) {
      std::vector<std::uint64_t>& role =
          is_written(kernel, outputs->second, operands, operand) ? pass.writes : pass.reads;
      if (std::ranges::count(role, operand.address) == 0) role.push_back(operand.address);
    }
  }

  void finish() {
    for (auto& [lane, chain] : chains_) close(chain);
  }

  double elementwise_us = 0;
  double known_us = 0;  ///< Of those whose operands were recorded.
  double chained_us = 0;
  double saved_us = 0;
  double saved_launches = 0;
  std::size_t longest = 0;
  Location where;
  std::set<std::string_view> linked_functions;  ///< Those of a script that share a chain.

 private:
  void learn(const TraceEvent& kernel, const TraceEvent& call, std::size_t operands) {
    const std::string& name = trace_.name(kernel);
    outputs_[kernel.label] = outputs_of(name, trace_.trace().code_of(trace_.trace().label_of(kernel)),
                                        trace_.site_of(call).framework, operands);
    parameters_[kernel.label] = parameters_of(name);
  }

  [[nodiscard]] bool is_written(const TraceEvent& kernel, Outputs outputs, const Operands& all,
                                const Operand& operand) const {
    if (outputs != Outputs::kBySignature)
      return &operand == (outputs == Outputs::kFirst ? &all.front() : &all.back());
    return !is_input_parameter(parameters_.at(kernel.label), operand.parameter);
  }

  /// The fewest kernels after which the chain repeats. The iterations of a loop are not fused with each
  /// other.
  static std::size_t period_of(std::span<const Pass> chain) {
    const auto label = [](const Pass& pass) { return pass.kernel->label; };
    // A long chain may begin or end with kernels from outside its loop.
    const std::span<const Pass> middle =
        chain.size() > kLongestFusion ? chain.subspan(chain.size() / 4, chain.size() / 2) : chain;
    for (std::size_t period = 1; 2 * period <= middle.size() && period < kLongestFusion; ++period) {
      if (std::ranges::equal(middle.subspan(period), middle.first(middle.size() - period), {}, label, label))
        return period;
    }
    return std::min(chain.size(), kLongestFusion);
  }

  /// What reading or writing one buffer takes, in the kernels that take most of the time.
  static double buffer_us(std::span<const Pass> passes) {
    std::multimap<double, double> times;
    double left_us = 0;
    for (const Pass& pass : passes) {
      times.emplace(pass.time_us() / pass.operands(), pass.time_us());
      left_us += pass.time_us() / 2;
    }
    return std::ranges::find_if(times, [&](const auto& time) { return (left_us -= time.second) <= 0; })
        ->first;
  }

  /// One kernel would read each input once, and write only the results that no later pass reads.
  static double fused_us(std::span<const Pass> passes) {
    const double each_us = buffer_us(passes);
    std::set<std::uint64_t> seen;
    std::map<std::uint64_t, double> unread;
    double time_us = 0;
    double longest_us = 0;
    for (const Pass& pass : passes) {
      const double buffers = std::round(pass.time_us() / each_us);
      double inputs = 0;
      for (const std::uint64_t address : pass.reads) {
        inputs += seen.insert(address).second ? 1 : 0;
        unread.erase(address);
      }
      // A kernel that is too quick for its operands has scalars among them, and a slow one may also read its
      // output.
      time_us +=
          std::max(0.0, inputs + std::min(buffers - pass.operands(), pass.may_read_its_output ? 1.0 : 0.0)) *
          each_us;
      for (const std::uint64_t address : pass.writes) {
        seen.insert(address);
        time_us += std::exchange(unread[address], std::min(each_us, pass.time_us()));
      }
      longest_us = std::max(longest_us, pass.time_us());
    }
    for (const auto& [address, write_us] : unread) time_us += write_us;
    // The arithmetic remains. On an H100 that of long chains took a twentieth of their time.
    constexpr double kLeftForArithmetic = 0.05;
    return std::max({time_us, longest_us, kLeftForArithmetic * time_of(passes)});
  }

  static double time_of(std::span<const Pass> passes) {
    double time_us = 0;
    for (const Pass& pass : passes) time_us += pass.time_us();
    return time_us;
  }

  /// If one of a script's functions holds most of a chain, the user compiles that function. PyTorch and JAX
  /// can compile its caller as easily, if that does nothing but elementwise work.
  [[nodiscard]] std::optional<std::string_view> main_function_of(const std::vector<Pass>& chain) const {
    std::map<std::string_view, double> times_us;
    for (const Pass& pass : chain) times_us[pass.function] += pass.time_us();
    const auto longest_one =
        std::ranges::max_element(times_us, {}, [](const auto& time) { return time.second; });
    const bool has_mixed_caller = std::ranges::any_of(times_us, [&](const auto& time) {
      return time.first != longest_one->first &&
             (trace_.framework() == Framework::kCupy || mixed_functions_.contains(time.first));
    });
    return has_mixed_caller && !longest_one->first.empty() && longest_one->second >= 0.75 * time_of(chain)
               ? std::optional{longest_one->first}
               : std::nullopt;
  }

  void close(std::vector<Pass>& chain) {
    const std::vector<Pass> passes = std::exchange(chain, {});
    known_us += time_of(passes);
    const std::optional<std::string_view> function = main_function_of(passes);
    if (!function) return fuse(passes, period_of(passes));
    for (auto first = passes.begin(); first != passes.end();) {
      const auto end = std::find_if(first, passes.end(),
                                    [&](const Pass& pass) { return pass.function != first->function; });
      const std::span<const Pass> call{first, end};
      if (first->function == *function) fuse(call, std::min(call.size(), kLongestFusion));
      first = end;
    }
  }

  void fuse(std::span<const Pass> passes, std::size_t period) {
    const double time_us = time_of(passes);
    // The cost of kernels this short is their launch, which another finding covers.
    if (period < 2 || time_us < kShortestKernelUs * static_cast<double>(passes.size())) return;
    // A loop may begin anywhere in the chain, and begins where the least data passes.
    double left = 1;
    for (std::size_t first = 0; first < period && first + period <= passes.size(); ++first) {
      const std::span<const Pass> fused = passes.subspan(first, period);
      left = std::min(left, fused_us(fused) / time_of(fused));
    }
    if (left * kLeastSpeedup > 1) return;
    chained_us += time_us;
    saved_us += time_us * (1 - left);
    longest = std::max(longest, period);
    saved_launches += static_cast<double>(passes.size()) * (1 - 1 / static_cast<double>(period));
    for (const Pass& pass : passes) {
      const TraceEvent* call = trace_.call_of(*pass.kernel);
      where.note(trace_, {pass.kernel, call, call->start_ns}, pass.kernel->duration_ns());
      if (pass.function != passes.front().function)
        linked_functions.insert({pass.function, passes.front().function});
    }
  }

  const LinkedTrace& trace_;
  std::map<std::uint32_t, std::vector<Pass>> chains_;  ///< By stream.
  std::map<std::uint32_t, Outputs> outputs_;           ///< These two are by label.
  std::map<std::uint32_t, std::vector<std::string>> parameters_;
  std::set<std::string_view> mixed_functions_;  ///< Those that launch other kernels too.
};

}  // namespace

bool is_input_parameter(const std::vector<std::string>& parameters, std::size_t index) {
  return index < parameters.size() && contains_any(parameters[index], {" const*"});
}

Verdict judge_fusion(const CallFacts& facts, const Windows& steady) {
  const LinkedTrace& trace = facts.trace;
  if (trace.trace().operands.size() < 2 || facts.attribution.kernels_us <= 0) return {};
  ChainFinder chains{trace};
  for (const TraceEvent& event : trace.events()) {
    if (trace.activity(event) == Activity::kKernel && starts_within(steady, event)) chains.add(event);
  }
  chains.finish();
  if (chains.saved_us <= 0) return {};
  // Only some launches have their operands, and kernels that overlap share their time.
  const double scale = chains.elementwise_us / chains.known_us * facts.attribution.kernel_exposure();
  // The gaps between a chain's kernels go with them.
  const double gaps_us = facts.attribution.gaps_between_kernels_us() *
                         std::min(1.0, chains.chained_us * scale / facts.attribution.compute_us()) *
                         (1 - 1 / static_cast<double>(chains.longest));
  const double launches_left = 1 - chains.saved_launches * chains.elementwise_us / chains.known_us /
                                       static_cast<double>(facts.attribution.kernels);
  Finding finding = facts.finding(FindingId::kUnfusedKernels, Cause::kCompute,
                                  facts.at_hosts_pace(chains.saved_us * scale + gaps_us, launches_left));
  finding.place = chains.where.place(trace, true);
  finding.claim = fmt::format(
      "Chains of {}{} elementwise kernels take {} of the time. Each kernel writes its result to memory, "
      "and the next reads it back.",
      chains.longest > 2 ? "up to " : "", chains.longest, facts.share(chains.chained_us * scale));
  constexpr std::size_t kMostNamed = 5;
  chains.linked_functions.erase("");
  if (const std::size_t count = chains.linked_functions.size(); count > 1) {
    finding.claim += fmt::format(
        " The chains run through {}, so the speedup needs them compiled together.",
        count > kMostNamed ? fmt::format("{} functions", count)
                           : fmt::format("the functions {}", fmt::join(chains.linked_functions, ", ")));
  }
  finding.evidence = {{"time in the chains", chains.chained_us * scale, Unit::kMicroseconds},
                      {"for their inputs and results alone", (chains.chained_us - chains.saved_us) * scale,
                       Unit::kMicroseconds}};
  finding.advice =
      "Compute each chain in one kernel, which keeps the values in between in registers. Write out those "
      "that are needed "
      "later too. The compiler may then contract products and sums, which changes the last bit.";
  return finding;
}

}  // namespace gtune
