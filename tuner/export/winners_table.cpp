#include "tuner/export/winners_table.hpp"

#include <fmt/core.h>

#include "tuner/expression/to_cpp.hpp"

namespace gtune {
namespace {

using expression::cpp_literal;

constexpr std::string_view kTableSkeleton = R"(struct Winner {{
  const char* device;
  int compute_capability;  // 0 for a CPU
  long long width, height, batch;
  const char* precision;
  const char* settings;
  const char* caller_memory;
  const char* config;
  double time_us, low_us, high_us;  // one call on the whole batch: the median and its 95% interval
  double error;                     // against the reference, over the full scale
  const char* measured_at;
  const char* method;
}};

constexpr int kWinnerCount = {count};
constexpr Winner kWinners[{extent}] = {{
{rows}}};
)";

std::string method_of(const Winner& winner) {
  const Trial& trial = winner.trial;
  const bool on_gpu = is_on_gpu(trial);
  return fmt::format("{} samples of {} calls, {}, {} L2; {}, driver {}",
                     trial.result.timing.samples_us.size(), trial.result.timing.calls_per_sample,
                     on_gpu ? "by the GPU's clock" : "end to end", name(trial.cache), trial.compiler,
                     winner.device.driver);
}

std::string table_row(const Winner& winner) {
  const Trial& trial = winner.trial;
  const Timing& timing = trial.result.timing;
  return fmt::format(
      "    {{{}, {}, {}, {}, {}, {}, {}, {},\n     {},\n     {:.3f}, {:.3f}, {:.3f}, {:.3e}, {}, {}}},\n",
      cpp_literal(winner.device.name), winner.device.compute_capability, trial.workload.size.width(),
      trial.workload.size.height(), trial.workload.batch, cpp_literal(name(trial.workload.precision)),
      cpp_literal(to_text(trial.workload.settings)),
      cpp_literal(name(caller_memory(memory_mode(trial.config)))), cpp_literal(to_text(trial.config)),
      timing.median_us, timing.low_us, timing.high_us, trial.result.error.value_or(0),
      cpp_literal(trial.measured_at), cpp_literal(method_of(winner)));
}

}  // namespace

std::string winners_table(const std::vector<Winner>& winners) {
  std::string rows;
  for (const Winner& winner : winners) rows += table_row(winner);
  return fmt::format(kTableSkeleton, fmt::arg("count", winners.size()), fmt::arg("rows", rows),
                     fmt::arg("extent", winners.empty() ? "1" : "kWinnerCount"));
}

}  // namespace gtune
