// A scripted board that shares its memory with the host, as a Jetson does.
#include "profiler/analysis/roofline.hpp"
#include "profiler/analysis/trial/explain_trial.hpp"
#include "profiler/stored/gather.hpp"
#include "tests/tuner/sweep/fake_devices.hpp"
#include "tuner/cli/output/summary.hpp"

namespace gtune {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class SharedBoard : public FakeSweep {
 protected:
  /// Copying a frame each way takes 1,600 us, and reading it where it lies 160.
  SharedBoard() {
    options.workloads = {{"toy", {2000, 1000}}};
    options.modes = every<MemoryMode>();
    script.gpu.host = std::string{"Cortex-A78AE, 12 threads, "} + kSharedMemoryLink;
    script.has_cupti = false;
    script.peaks = {{peak::kMemory, 100},  {peak::kL2, 400},      {peak::kUpload, 10},
                    {peak::kDownload, 10}, {peak::kBothWays, 10}, {peak::kSharedWithHost, 64e9}};
    script.measure = [](const Visit& visit) {
      const std::map<MemoryMode, double> added_us{{MemoryMode::kDevice, 0},
                                                  {MemoryMode::kMapped, 20},
                                                  {MemoryMode::kManaged, 90},
                                                  {MemoryMode::kPrefetched, 100},
                                                  {MemoryMode::kPinned, 1600}};
      if (visit.kernel == "cpu") return takes(90000);
      return takes((visit.kernel == "b2" ? 200 : 300) +
                   (added_us.contains(visit.mode) ? added_us.at(visit.mode) : 4000));
    };
  }

  [[nodiscard]] std::vector<Finding> findings_for(const Trial& trial) const {
    TrialIndex index{"toy"};
    store.update(index);
    return explain_trial(gather_records(store, index, {script.gpu, trial})).findings;
  }
};

TEST_F(SharedBoard, MappedMemoryWinsThoughItOutrunsTheCopies) {
  run();
  EXPECT_THAT(stored_failures(), testing::IsEmpty());
  EXPECT_EQ(memory_mode(winner(CallerMemory::kPinned).config), MemoryMode::kMapped);
}

TEST_F(SharedBoard, AcrossALinkTheSameTimesCouldNotBeTrue) {
  script.peaks.erase(peak::kSharedWithHost);
  run();
  EXPECT_THAT(stored_failures(), testing::Contains(HasSubstr("interconnect")));
}

TEST_F(SharedBoard, TheAdviceIsToDropTheCopiesAndNeverSpeaksOfALink) {
  const SweepReport report = run();
  std::string words = summary_of(report);
  for (const auto& [mode, trial] : report.outcomes.front().modes) {
    for (const Finding& finding : findings_for(trial)) {
      words += finding.claim + finding.advice;
      for (const Evidence& evidence : finding.evidence) words += evidence.name;
    }
  }
  EXPECT_THAT(words, Not(ContainsRegex("link|PCIe|Copy from pinned|Keep the data on the GPU")));
  const Finding first = findings_for(report.outcomes.front().modes.at(MemoryMode::kPinned)).at(0);
  EXPECT_THAT(first.claim, HasSubstr("shares its memory"));
  EXPECT_THAT(first.advice, HasSubstr("mapped"));
  EXPECT_EQ(first.speedup_source, SpeedupSource::kMeasured);
}

}  // namespace
}  // namespace gtune
