// The reference, the test data, the CPU version and the spaces.
#include <gmock/gmock.h>

#include <set>

#include "common/errors.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/histogram/workloads.hpp"

namespace gtune::histogram {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Gt;
using testing::Lt;

std::vector<std::uint32_t> counts_of(Content content, const Workload& workload) {
  return as_counts(harness::run_reference(family(), workload, images_of(content, workload)));
}

TEST(HistogramReference, GivesTheKnownCounts) {
  const KnownCase known;
  EXPECT_EQ(as_counts(harness::run_reference(family(), known.workload, known.inputs)), known.counts);
}

TEST(HistogramFamily, RefusesAnImageWhoseCountCouldOverflow) {
  EXPECT_NO_THROW(static_cast<void>(family().task(workload_of(65535, 65537))));
  EXPECT_THAT([] { static_cast<void>(family().task(workload_of(65536, 65536))); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("2^32")));
}

TEST(HistogramData, NoiseFillsTheBinsEvenly) {
  EXPECT_THAT(counts_of(Content::kNoise, workload_of(640, 400)), Each(AllOf(Gt(850), Lt(1150))));
}

TEST(HistogramData, EachFlatImageHasAValueOfItsOwn) {
  const std::vector<std::uint32_t> counts = counts_of(Content::kFlat, workload_of(5, 3, 256));
  std::set<std::size_t> values;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 15) values.insert(i % kBins);
  }
  EXPECT_EQ(values.size(), 256);
}

TEST(HistogramData, ThePhotoHasEveryLevelAndLargeBlackAndWhiteAreas) {
  const std::vector<std::uint32_t> counts = counts_of(Content::kPhoto, workload_of(640, 400));
  EXPECT_THAT(counts, Each(Gt(0)));
  EXPECT_THAT((std::array{counts.front(), counts.back()}), Each(Gt(640 * 400 / 50)));
}

TEST(HistogramData, AllThreeAreCheckedAndTheChosenOneIsTimed) {
  Workload workload = workload_of(8, 8);
  for (const char* data : {"noise", "flat", "photo"}) {
    workload.settings["data"] = data;
    std::set<std::string> names;
    for (const Pattern& pattern : family().task(workload).patterns) names.insert(pattern.name);
    EXPECT_THAT(names, testing::ElementsAre("flat", "noise", "synthetic photo"));
    EXPECT_THAT(family().task(workload).patterns.back().name, testing::EndsWith(data));
  }
}

TEST(HistogramOnCpu, MatchesTheReferenceWithAnyThreadsAndTables) {
  for (const Workload& workload :
       {workload_of(1, 1), workload_of(7, 3, 500), workload_of(2051, 1, 3), workload_of(401, 257, 2)}) {
    for (const Content content : {Content::kNoise, Content::kFlat}) {
      const harness::Batch inputs = images_of(content, workload);
      for (const auto& [threads, tables] : {std::pair{1, 8}, {2, 1}, {3, 4}, {5, 2}}) {
        const Config config{{"variant", "cpu"}, {"threads", threads}, {"tables", tables}};
        EXPECT_TRUE(harness::run_cpu_job(family(), workload, config, inputs) ==
                    harness::run_reference(family(), workload, inputs))
            << to_text(workload) << ' ' << to_text(config);
      }
    }
  }
}

TEST(HistogramSpace, OffersEveryVariantWithinTheGpusLimitsAtAnySize) {
  for (const DeviceInfo& gpu : {example::h100(), example::t4()}) {
    for (const Workload& workload : {workload_of(1, 1), workload_of(64, 64, 100'000), workload_of(1920, 1080),
                                     workload_of(1920, 1080, 16), workload_of(65535, 65537)}) {
      const std::vector<Config> valid = enumerate(family().space(workload, gpu), {}).valid;
      std::set<Value> variants;
      for (const Config& config : valid) {
        variants.insert(config.at("variant"));
        EXPECT_LE(runtime::needs_of(family().job(workload, config), gpu_of(gpu)).shared_bytes,
                  gpu.shared_bytes_per_block);
      }
      EXPECT_EQ(variants.size(), 4) << to_text(workload);
      EXPECT_THAT(valid, testing::Contains(family().baseline(gpu)));
      EXPECT_LT(valid.size(), 100);
    }
  }
}

TEST(HistogramSpace, TurnsAwayWhatTheKernelsCannotDo) {
  const Space space = family().space(workload_of(1920, 1080), example::h100());
  for (const auto& [name, value] : {std::pair{"vector", 12}, {"copies", 12}, {"threads", 48}}) {
    EXPECT_THAT(enumerate(space, {{"lane_tables"}, {{name, {value}}}}).valid, testing::IsEmpty()) << name;
  }
}

}  // namespace
}  // namespace gtune::histogram
