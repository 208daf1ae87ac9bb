// What a sweep says across variants, sizes and batches.
#include "db/records/json_support.hpp"
#include "tests/tuner/sweep/fake_devices.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/summary.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Comparisons : public FakeSweep {
 protected:
  Comparisons() {
    options.workloads = combine(toy, {{{1000, 1000}, {10, 10}, {100, 100}}, {}, {ElementType::kF32}, {1, 4}});
    options.modes = {MemoryMode::kPageable, MemoryMode::kPinned};
    script.peaks = {};
  }

  /// The CPU takes 1 us a pixel, and the GPU's host modes what `gpu_us` says.
  void race(const std::function<double(MemoryMode, double pixels)>& gpu_us) {
    script.measure = [gpu_us](const Visit& visit) {
      const auto pixels = static_cast<double>(visit.workload.size.elements() * visit.workload.batch);
      if (visit.kernel == "cpu") return takes(pixels);
      return visit.mode == MemoryMode::kDevice ? Script::usual(visit) : takes(gpu_us(visit.mode, pixels));
    };
  }
};

TEST_F(Comparisons, NameTheSizeAndBatchFromWhichTheGpuBeatsTheCpu) {
  race([](MemoryMode mode, double pixels) {
    return (mode == MemoryMode::kPinned ? 10'000 : 100'000) + pixels / 2;
  });

  const SweepReport report = run();

  EXPECT_THAT(summary_of(report), ContainsRegex("\nf32 +from 1000x1000, batch 1 +from 100x100, batch 4\n"));
  const Json pinned = Json::parse(sweep_json(report)).at("crossovers").at(1);
  EXPECT_EQ(pinned.at("caller_memory"), "pinned");
  EXPECT_EQ(pinned.at("from").at("width"), 100);
  EXPECT_EQ(pinned.at("from").at("batch"), 4);
  EXPECT_EQ(pinned.at("wins"), 3);
  EXPECT_EQ(pinned.at("compared"), 6);
}

TEST_F(Comparisons, NameNoCrossoverWhereTheGpuLosesOnTheLargestWork) {
  race([](MemoryMode mode, double pixels) {
    return mode == MemoryMode::kPinned && pixels == 400 ? 300 : 2 * pixels;
  });

  const SweepReport report = run();

  EXPECT_THAT(summary_of(report), ContainsRegex("\nf32 +never +in 1 of 6, not the largest\n"));
  EXPECT_TRUE(Json::parse(sweep_json(report)).at("crossovers").at(1).at("from").is_null());
}

TEST_F(Comparisons, ShowWhereOneVariantTakesOverAndWhyAnotherStops) {
  options.modes = {MemoryMode::kDevice};
  toy.refuses = [](const Workload& workload, const std::string& variant) {
    return workload.size.width() == 1000 && variant == "b" ? "it is too large for b" : "";
  };

  const SweepReport report = run();

  EXPECT_THAT(summary_of(report),
              AllOf(ContainsRegex("\nsize +1000x1000 +10x10 +100x100\n"
                                  "a +60.0 µs\\* +60.0 µs +60.0 µs\n"
                                  "b +invalid +20.0 µs\\* +20.0 µs\\*\n"),
                    HasSubstr("\nb: invalid: it is too large for b.\n"), Not(HasSubstr("GPU beats CPU"))));
  EXPECT_THAT(stored_failures(), testing::Contains("b2 invalid: it is too large for b"));
  for (const Visit& visit : script.visits)
    EXPECT_FALSE(visit.workload.size.width() == 1000 && visit.kernel[0] == 'b');
}

TEST_F(Comparisons, SayWhatEachVariantIsWorthHostToHostIfTheyDifferInTheirCopies) {
  options.workloads = combine(toy, {{{10, 10}}, {}, {ElementType::kF32}, {1, 4}});
  script.measure = [](const Visit& visit) {
    if (visit.mode != MemoryMode::kPinned) return Script::usual(visit);
    return takes((visit.kernel[0] == 'a' ? 600 : 200) + 100 * static_cast<double>(visit.workload.batch));
  };
  EXPECT_THAT(summary_of(run()), Not(HasSubstr("Each variant")));

  toy.let_variants_differ_in_transfers();
  const SweepReport report = run();

  EXPECT_THAT(summary_of(report), ContainsRegex("on the GPU +batch 1 +batch 4\n"
                                                "a +60.0 µs +700 µs 1.0x +250 µs 1.0x\n"
                                                "b +20.0 µs +300 µs 2.3x +150 µs 1.7x\n"));
  EXPECT_EQ(Json::parse(sweep_json(report))["workloads"][0]["variants_host_to_host"]["a"]["time_us"], 700);
}

}  // namespace
}  // namespace gtune
