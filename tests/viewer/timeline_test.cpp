#include "viewer/models/timeline.hpp"

#include <gmock/gmock.h>

#include <random>

#include "tests/viewer/emulated.hpp"

namespace gtune::viewer {
namespace {

using namespace testing;

TEST(Timeline, ShowsACopyOnItsEngineAndItsStreamAndNestsWhatOverlaps) {
  const Timeline timeline =
      timeline_of(trace_of_call(100, {{Activity::kRange, "frame", 0, 100},
                                      {Activity::kRange, "blur", 5, 50},
                                      {Activity::kUpload, "pinned to device", 10, 20, 500'000, 7},
                                      {Activity::kKernel, "void k<1>(int)", 20, 40, 0, 7}}));
  const auto row = [](const char* title, std::size_t bars) {
    return AllOf(Field(&TimelineRow::title, title), Field(&TimelineRow::bars, SizeIs(bars)));
  };
  EXPECT_THAT(timeline.rows,
              ElementsAre(row("ranges", 1), row("", 1), row("upload engine", 1), row("stream 7", 2)));
  EXPECT_EQ(tip_of(timeline, patches_of(timeline.rows[3], {15, 15}, 1).at(0)),
            "pinned to device\nupload\n10.0 µs, from 10.0 µs\n500 kB at 50 GB/s");
}

TEST(Timeline, CountsWhatItHasNoRowFor) {
  const Trace trace = trace_of_call(10, std::vector<CallEvent>(9, {Activity::kHostCopy, "staging", 1, 9}));
  const auto timeline = std::make_shared<Timeline>(timeline_of(trace));
  EXPECT_THAT(chart_of(timeline, "", "").caption,
              HasSubstr(std::to_string(9 - timeline->rows.size()) + " events are hidden"));
}

TEST(Timeline, PatchesHoldEveryBarInViewOnceAndAreFew) {
  const Timeline timeline = timeline_of(emulated_profile(60'000).trace);
  std::mt19937 random{7};
  constexpr int kPixels = 200;
  for (int round = 0; round < 100; ++round) {
    const double width_us =
        timeline.extent_us.high * std::pow(10, std::uniform_real_distribution{-5.0, 0.0}(random));
    const double low_us = std::uniform_real_distribution{0.0, timeline.extent_us.high - width_us}(random);
    const TimelineRow& row = timeline.rows.at(random() % timeline.rows.size());
    const std::vector<Patch> patches = patches_of(row, {low_us, low_us + width_us}, width_us / kPixels);
    std::int64_t drawn = 0;
    for (const Patch& patch : patches) drawn += patch.count;
    const double end_us = std::max(low_us + width_us, patches.empty() ? 0 : patches.back().end_us);
    EXPECT_EQ(drawn, std::ranges::count_if(row.bars, [&](const Bar& bar) {
                return bar.end_us >= low_us && bar.start_us < end_us;
              }));
    EXPECT_LE(patches.size(), 2 * kPixels + 2);
  }
}

}  // namespace
}  // namespace gtune::viewer
