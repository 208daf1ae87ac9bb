#include "tests/tuner/gpu/on_gpu.hpp"
#include "tests/tuner/support/noise.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

// Under a budget the variants take turns, so one as large as their number reaches them all.
const Rows kVariants{"plain",          "shared_tile",  "shared_fused",   "register_tile",
                     "register_strip", "whole_shared", "whole_registers"};

TEST_F(OnGpu, SmoothIsRightAtAwkwardSizesWithNoRoundsOrSeven) {
  sweep("smooth --size 1x1,3x5,257x131 --batch 2 --set rounds=0,7 --memory device --budget 7");

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_EQ(count("v_winners"), 3 * 2 * 4);
  EXPECT_THAT(passed("width, variant"),
              IsSupersetOf({"1|register_tile", "3|register_strip", "257|shared_tile", "257|shared_fused",
                            "257|register_tile", "257|register_strip"}));
}

TEST_F(OnGpu, EveryVariantIsRightOnABatchOfTilesInEveryArithmetic) {
  sweep("smooth --size 64x64 --batch 300 --set arithmetic=rounded,matlab --memory device --budget 7");

  EXPECT_THAT(failures(), IsEmpty());
  Rows expected;
  for (const char* arithmetic : {"u8|rounded|", "u8|matlab|", "f16||", "f32||", "f64||"}) {
    for (const std::string& variant : kVariants) expected.push_back(arithmetic + variant);
  }
  EXPECT_THAT(passed("precision, json_extract(settings, '$.arithmetic'), variant"), IsSupersetOf(expected));
}

TEST_F(OnGpu, ABatchAboveTheMemoryLimitRunsInChunks) {
  // The batch's input and output take 3.5 MB.
  sweep(
      "smooth --size 257x131 --precision f32 --batch 13 --max-memory 2MB --set variant=plain --budget 2 "
      "--memory device,pageable,staged,pinned --set streams=2");

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(query("SELECT caller_memory, device_bytes <= 2000000, json_extract(config, '$.chunk') < 13 "
                    "FROM v_winners WHERE device_kind = 'gpu'"),
              UnorderedElementsAre("device|1|1", "pageable|1|1", "pinned|1|1"));
}

TEST_F(OnGpu, AUsersImageIsVerifiedAndTimedWithAColdCache) {
  write_image(noise_image(97, 61, 3, ElementType::kU8), folder() / "photo.png");
  sweep(
      "smooth --input photo.png --batch 4 --cache cold --set variant=plain --budget 2 --memory "
      "device,pinned");

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(passed("width, height, precision, cache"), ElementsAre("97|61|u8|cold"));
  EXPECT_THAT(query("SELECT caller_memory FROM v_winners WHERE device_kind = 'gpu' AND time_us > 0"),
              UnorderedElementsAre("device", "pinned"));
}

TEST_F(TracedOnGpu, EveryModeHasASplitThatSumsToItsCall) {
  const Json result =
      sweep("smooth --size 512x256 --precision f32 --batch 4 --set variant=plain --budget 2 --no-counters");

  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(result.at("notes").get<Rows>(), IsEmpty());
  ASSERT_THAT(query("SELECT DISTINCT memory FROM v_splits"), UnorderedElementsAreArray(every_mode()));
  SCOPED_TRACE(testing::PrintToString(
      query("SELECT memory, activity, count(*), sum(bytes) FROM v_splits JOIN trace_events USING (trial_id) "
            "GROUP BY trial_id, activity")));

  for (const auto& [mode, winner] : result.at("workloads").at(0).at("modes").items()) {
    SCOPED_TRACE(winner.dump());
    const auto breakdown = winner.at("split").get<TimeBreakdown>();
    EXPECT_NEAR(breakdown.upload_us.value_or(0) + breakdown.compute_us + breakdown.download_us.value_or(0) +
                    breakdown.overlapped_us.value_or(0) + breakdown.host_us + breakdown.idle_us,
                breakdown.total_us, 1e-3);
    EXPECT_GT(breakdown.compute_busy_us, 0);
    if (mode == "mapped") {
      EXPECT_FALSE(breakdown.upload_us || breakdown.download_us || breakdown.overlapped_us);
    } else {
      EXPECT_EQ(breakdown.upload_busy_us.value_or(-1) > 0, mode != "device");
      EXPECT_EQ(breakdown.download_busy_us.value_or(-1) > 0, mode != "device");
    }
  }
  EXPECT_THAT(query("SELECT lost_records FROM v_splits"), Each("0"));
  EXPECT_THAT(query("SELECT DISTINCT memory, activity FROM v_splits JOIN trace_events USING (trial_id)"),
              IsSupersetOf({"managed|migration-up", "managed|migration-down", "managed|page-fault",
                            "prefetched|migration-up", "staged|host-copy"}));
  EXPECT_THAT(query("SELECT sum(bytes) FROM v_splits JOIN trace_events USING (trial_id) "
                    "WHERE activity IN ('upload', 'download') GROUP BY trial_id, activity"),
              Each(std::to_string(512 * 256 * 4 * 4)));
}

TEST_F(OnGpu, WithoutCuptiItTunesAndSaysWhatIsMissing) {
  const Json result =
      sweep("smooth --size 64x64 --precision u8 --batch 1 --set variant=plain --memory device");

  EXPECT_EQ(result.at("device").at("kind"), "gpu");
  EXPECT_TRUE(result.at("best").at(0).at("split").is_null());
  EXPECT_THAT(
      result.at("notes").get<Rows>(),
      Contains(HasSubstr("The time breakdown is not measured: GTUNE_CUPTI_LIBRARY cannot be loaded")));
}

TEST_F(OnGpu, ApplyGivesTheSameBytesAsTheCpu) {
  const Image photo = noise_image(257, 131, 3, ElementType::kU8);
  write_image(photo, folder() / "photo.png");

  EXPECT_EQ(json("apply smooth photo.png -o GPU.png --gpu 0").at("device").at("kind"), "gpu");
  EXPECT_EQ(json("apply smooth photo.png -o cpu.png --cpu").at("device").at("kind"), "cpu");

  const Bytes from_gpu = read_image(folder() / "GPU.png").pixels;
  EXPECT_EQ(from_gpu, read_image(folder() / "cpu.png").pixels);
  EXPECT_NE(from_gpu, photo.pixels);
}

TEST_F(OnGpu, AKilledSweepLeavesNoWorkerAndResumes) {
  const std::string arguments = "smooth --size 257x131 --batch 1,2 --set variant=plain --memory device";
  RunningCommand first = start("sweep " + arguments + " --gpu 0");
  await_trials(first, 5);
  first.kill_9();
  const Transcript killed = first.wait();
  ASSERT_EQ(killed.status, 128 + 9) << killed;
  EXPECT_FALSE(first.leaves_orphans());
  const std::int64_t stored = count("v_trials WHERE stage = 'search'");

  const Json result = sweep(arguments);

  EXPECT_GE(result.at("reused"), stored);
  EXPECT_GT(result.at("measured"), 0);
  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(query("SELECT config FROM v_trials WHERE stage = 'search' "
                    "GROUP BY precision, batch, config HAVING count(*) > 1"),
              IsEmpty());
  EXPECT_EQ(count("v_winners"), 4 * 2);
}

}  // namespace
}  // namespace gtune
