// Building a spec's space as a budgeted sweep does: counting it, and listing the search's candidates.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune::spec {
namespace {

/// `sides` has a digit for each parameter, which is its number of values less one.
void build_space(benchmark::State& state, std::string_view sides, const std::string& constraints) {
  std::string text =
      "source = 'k.cu'\nkernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = []\nbuffers.out.role = "
      "'out'\n";
  for (std::size_t i = 0; i < sides.size(); ++i)
    text +=
        "parameters." + std::string(1, static_cast<char>('A' + i)) + " = 'range(1, " + sides[i] + " + 2)'\n";
  const SpecFamily family{parse_spec("k.toml", text + "[constraints]\n" + constraints)};
  for ([[maybe_unused]] auto round : state) {
    const Enumeration space =
        family.configurations(first_workload(family.spec()), {DeviceKind::kGpu}, {}, {kMostCandidates});
    state.counters["points"] = static_cast<double>(space.total);
    state.counters["valid"] = static_cast<double>(space.count);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB_so_far"] = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

BENCHMARK_CAPTURE(
    build_space, five_million_as_usual, "9999994",
    "threads = '4 <= A * B <= 32'\nunroll = 'E % F == 0'\nshared = '(A * C + E) * (B * D + E) * G <= 2048'")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(build_space, a_trillion_all_tied, "999999999999",
                  "all = '(A * B + C * D) * (E + F) + G * H * I + J * K * L <= 1500'")
    ->Unit(benchmark::kMillisecond);
// The worst case: nothing can be ruled out early, and most points are kept.
BENCHMARK_CAPTURE(build_space, five_million_all_tied, "9999994",
                  "all = '(A * C + E) * (B * D + F) * G <= 20000'")
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gtune::spec
