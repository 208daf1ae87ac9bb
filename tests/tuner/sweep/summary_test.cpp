#include "tuner/cli/output/summary.hpp"

#include <sstream>

#include "tests/tuner/sweep/fake_devices.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using Summary = FakeSweep;

std::ptrdiff_t columns_of(const std::string& line) {
  return std::ranges::count_if(line, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
}

TEST_F(Summary, OfAllPrecisionsBatchesAndModesFitsOneScreen) {
  options.workloads = combine(smooth::family(), {{{1920, 1080}}, {}, pixel_types(), {1, 4, 16}});
  options.modes = every<MemoryMode>();
  options.budget.configs = 5;

  const std::string summary = summary_of(run(smooth::family()));

  SCOPED_TRACE(summary);
  EXPECT_THAT(summary, ContainsRegex("^smooth 1920x1080 .*rounds=10 on H100"));
  EXPECT_THAT(summary, ContainsRegex("\n +u8 +f16 +f32 +f64\n"));
  EXPECT_LE(std::ranges::count(summary, '\n'), 30);
  std::istringstream lines{summary};
  for (std::string line; std::getline(lines, line);) EXPECT_LE(columns_of(line), 80) << line;
}

TEST_F(Summary, ShowsTheWinnerItsGainsItsShareOfTheLimitAndEachModesSplit) {
  options.modes = every<MemoryMode>();
  script.peaks = {{"upload_gbps", 0.2}, {"l2_gbps", 16}};  // 200 us and 5 us.
  script.measure = [](const Visit& visit) {
    return visit.mode == MemoryMode::kPinned ? takes(250) : Script::usual(visit);
  };

  const std::string summary = summary_of(run());

  // Plain takes 1,100 us from the host and 100 us on the GPU; the CPU takes 91,000 us.
  EXPECT_THAT(summary, ContainsRegex("\nf32 +250 µs +pinned, batch 1 +4.4x +364x +80% interconnect"));
  EXPECT_THAT(summary, ContainsRegex("\nf32 +20.0 µs +1 +5.0x +25% L2 +[0-9e.-]+ +b\n"));
  for (const std::string row :
       {"baseline", "device", "pageable", "staged", "pinned", "managed", "prefetched"})
    EXPECT_THAT(summary, ContainsRegex("\n" + row + " [^\n]*s ▲▲▲██▼▼▼\n"));
  EXPECT_THAT(summary, ContainsRegex("\nmapped [^\n]*s (█)+\\*\n"));
  EXPECT_THAT(summary, HasSubstr("* copies not measured"));
}

TEST_F(Summary, NamesThrottlingNoiseFailuresAndAMissingSplit) {
  Measurement shaky = takes(20, 5);
  shaky.conditions.throttling = "power-cap";
  answer({{"b2", shaky}, {"a2", {Status::kCrashed, "an illegal address"}}});
  script.has_cupti = false;

  EXPECT_THAT(summary_of(run()),
              AllOf(HasSubstr("throttled: power-cap"), HasSubstr("Noisy by more than 10%: f32"),
                    HasSubstr("1 crashed"), HasSubstr("The time breakdown is not measured")));
}

TEST_F(Summary, SaysWhyAPrecisionHasNoWinner) {
  options.bounds.latency_us = 1;

  EXPECT_THAT(summary_of(run()), ContainsRegex("f32 +no winner: a call takes 20.0 µs, above --max-latency"));
}

}  // namespace
}  // namespace gtune
