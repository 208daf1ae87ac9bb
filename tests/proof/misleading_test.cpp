// Programs that invite a wrong finding, as gtune recorded them on an H100. The loops are those of
// compiled_loops.py, which were recorded side by side on one GPU, so their kernels are longer than usual.
#include <gmock/gmock.h>

#include "db/store.hpp"
#include "profiler/analysis/program/program_findings.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum FindingId;

ProgramAnalysis analysis_of_recording(const std::string& database, std::int64_t run = 1) {
  const Store store = Store::open_for_reading(GTUNE_PLANTED "/" + database + ".db");
  const Profile profile = store.profile(RunId{run}).value();
  return analyse_program(profile.trace, {store.peaks(profile.trace.gpus.at(0).device).value_or(Peaks{})},
                         profile.counters ? &*profile.counters : nullptr);
}

auto has_id(FindingId id) { return testing::Field(&Finding::id, id); }

double busy_share(const ProgramAnalysis& analysis) {
  return analysis.steady.breakdown.value().compute_busy_us / analysis.steady.breakdown.value().total_us;
}

TEST(RecordedLoops, TheSteadyStateIsTheLoopThatTheScriptTimed) {
  // The script timed 40 passes, and the steady state may hold the two before them too.
  for (const auto& [loop, step_us] :
       {std::pair{"torch-compile", 42'014}, {"max-autotune", 1751}, {"jax", 24'311}}) {
    const ProgramAnalysis analysis = analysis_of_recording(loop);
    EXPECT_NEAR(analysis.steady.breakdown.value().total_us / step_us, 41, 1.5) << loop;
    EXPECT_GT(busy_share(analysis), 0.97) << loop;
    EXPECT_THAT(analysis.steady.findings,
                Not(Contains(testing::AnyOf(has_id(kHostBound), has_id(kSyncBound)))))
        << loop;
  }
}

TEST(RecordedLoops, OneThatSleepsInEveryTenthPassIsHostBound) {
  const Finding first = analysis_of_recording("jax-pausing").steady.findings.at(0);
  EXPECT_EQ(first.id, kHostBound);
  EXPECT_NEAR(first.before_us - first.after_us, 4 * 50'000, 15'000);
}

TEST(RecordedCases, PausesInTheFirstPassAreNoFinding) {
  EXPECT_THAT(analysis_of_recording("cases", 1).steady.findings, IsEmpty());
}

TEST(RecordedCases, GridsSideBySideAreNoFindingWithCountersOrWithout) {
  for (const std::int64_t run : {2, 10}) {
    EXPECT_THAT(analysis_of_recording("cases", run).steady.findings, IsEmpty());
    EXPECT_THAT(analysis_of_recording("cases", run).notes, Contains(HasSubstr("side by side")));
  }
}

TEST(RecordedCases, ABufferThatTheHostEditsMakesNoRoundTrip) {
  const std::vector<Finding> findings = analysis_of_recording("cases", 3).steady.findings;
  EXPECT_THAT(findings, Not(Contains(has_id(kRoundTrips))));
  EXPECT_THAT(findings.at(0).advice, HasSubstr("The host edits the data"));
}

TEST(RecordedCases, ChildKernelsAreCompute) {
  EXPECT_GT(busy_share(analysis_of_recording("cases", 4)), 0.95);
}

TEST(RecordedCases, ATrueRoundTripIsStillFoundAndItsChecksAreLeftOut) {
  // Untraced, the 60 steps of examples/planted/round_trips.cu took 1,620 us each.
  const Finding first = analysis_of_recording("cases", 5).steady.findings.at(0);
  EXPECT_EQ(first.id, kRoundTrips);
  EXPECT_THAT(first.advice, HasSubstr("The host changed nothing"));
  EXPECT_NEAR(first.before_us / (60 * 1620), 1, 0.08);
}

}  // namespace
}  // namespace gtune
