// Synthetic spools, from the writer to a timeline.
#include "profiler/capture/spool/spool.hpp"

#include <fstream>

#include "common/symbol_names.hpp"
#include "profiler/capture/spool/spool_reader.hpp"
#include "tests/db/scratch.hpp"
#include "tests/tuner/recording/trace_queries.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr Window kAlways{0, 1'000'000'000'000};
constexpr std::int64_t kMs = 1'000'000;

enum SpooledLabel : std::uint8_t { kLaunchCall, kFullWait, kBlockingCopy, kBlur, kResult };
enum SpooledLane : std::uint8_t { kThread, kFirstGpu, kSecondGpu };

SpoolBatch first_batch(std::vector<TraceEvent> events) {
  return {.process = {.pid = 42, .name = "app"},
          .time_ns = 45,
          .labels = {{Activity::kApiCall, "cudaLaunchKernel"},
                     {Activity::kApiCall, "cudaDeviceSynchronize"},
                     {Activity::kApiCall, "cudaMemcpy"},
                     {Activity::kKernel, "_Z4blurPf", LaunchShape{.grid = {9, 8, 7}, .registers = 32}},
                     {Activity::kDownload, "device to pinned"}},
          .lanes = {{.id = 42}, {.gpu = 0, .id = 7}, {.gpu = 1, .id = 8}},
          .gpus = {{.kind = DeviceKind::kGpu, .name = "A", .processors = 3, .uuid = "GPU-a"},
                   {.name = "B", .uuid = "GPU-b"}},
          .events = std::move(events)};
}

TraceEvent spooled(SpooledLabel label, std::int64_t start_ns, std::int64_t end_ns,
                   std::uint32_t correlation) {
  return {.start_ns = start_ns,
          .end_ns = end_ns,
          .label = label,
          .lane = label >= kBlur ? kFirstGpu : kThread,
          .correlation = correlation};
}

Window span_of(const TraceEvent& event) { return {event.start_ns, event.end_ns}; }

class Spool : public testing::Test {
 protected:
  /// Returns the file's size after each batch.
  std::vector<std::size_t> write_two_batches() {
    SpoolWriter writer{folder_.path(), 0};
    writer.append(first_batch({spooled(kBlur, 30, 40, 1), spooled(kLaunchCall, 10, 20, 1)}));
    const std::size_t first = spool_files(folder_.path()).at(0).bytes;
    writer.append(
        {.process = {42, "app", true}, .events = {spooled(kFullWait, 20, 50, 2)}, .lost_records = 3});
    return {first, spool_files(folder_.path()).at(0).bytes};
  }

  Trace trace_of(const SpoolBatch& batch, Window window = kAlways) {
    SpoolWriter{folder_.path(), 0}.append(batch);
    return read_spool(folder_.path(), window);
  }

  Trace trace_of_bytes(const std::string& bytes) {
    std::ofstream{spool_files(folder_.path()).at(0).path, std::ios::binary} << bytes;
    return read_spool(folder_.path(), kAlways);
  }

  std::vector<Window> corrected(std::vector<TraceEvent> events, Activity activity = Activity::kKernel) {
    std::vector<Window> spans;
    for (const TraceEvent& work : events_of(trace_of(first_batch(std::move(events))), activity))
      spans.push_back(span_of(work));
    return spans;
  }

  ScratchFolder folder_;
};

TEST_F(Spool, GivesBackWhatWasWrittenInOrderOfTime) {
  write_two_batches();
  const Trace trace = read_spool(folder_.path(), kAlways);
  EXPECT_THAT(names_in(trace, Activity::kApiCall), ElementsAre("cudaLaunchKernel", "cudaDeviceSynchronize"));
  ASSERT_THAT(trace.events, SizeIs(3));
  EXPECT_EQ(span_of(trace.events[2]), (Window{30, 40}));
  EXPECT_EQ(trace.label_of(trace.events[2]).name, "blur(float*)");
  EXPECT_EQ(trace.label_of(trace.events[2]).launch, first_batch({}).labels[kBlur].launch);
  EXPECT_THAT(trace.gpus, ElementsAre(Field(&TracedGpu::device, first_batch({}).gpus[0])));
  EXPECT_THAT(trace.processes, ElementsAre(Field(&TracedProcess::finished, true)));
  EXPECT_EQ(trace.lost_records, 3);
}

TEST_F(Spool, CutOffAtAnyByteItKeepsTheWholeBatches) {
  const std::vector<std::size_t> ends = write_two_batches();
  const std::string whole = content_of(spool_files(folder_.path()).at(0).path);
  for (std::size_t bytes = 0; bytes < whole.size(); ++bytes) {
    const Trace trace = trace_of_bytes(whole.substr(0, bytes));
    ASSERT_THAT(trace.events, SizeIs(bytes < ends[0] ? 0 : 2)) << bytes;
    ASSERT_THAT(trace.processes, testing::Each(Field(&TracedProcess::finished, false))) << bytes;
    ASSERT_THAT(trace.warnings, IsEmpty()) << bytes;
  }
}

TEST_F(Spool, DamageAtAnyByteEndsItBeforeThatBatch) {
  const std::vector<std::size_t> ends = write_two_batches();
  const std::string whole = content_of(spool_files(folder_.path()).at(0).path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    const Trace trace = trace_of_bytes(damaged);
    ASSERT_THAT(trace.events, SizeIs(at < ends[0] ? 0 : 2)) << at;
    // A length that is too great looks like a cut.
    if (const std::size_t within = at < ends[0] ? at : at - ends[0]; within >= sizeof(std::uint64_t)) {
      ASSERT_THAT(trace.warnings, ElementsAre(HasSubstr("damaged"))) << at;
      ASSERT_EQ(trace.window.end_ns, at < ends[0] ? kAlways.end_ns : 45) << at;
    }
  }
}

TEST_F(Spool, ASymbolTooLongToDemangleStillGetsAShortName) {
  SpoolBatch batch = first_batch({spooled(kBlur, 1, 2, 0)});
  batch.labels[kBlur].name = "_ZN7cutlass6KernelI" + std::string(5000, 'i') + "EEvv";
  EXPECT_EQ(short_name(trace_of(batch).labels.at(0).name), "cutlass::Kernel<...>");
}

TEST_F(Spool, AnEventWithoutItsLabelIsDamage) {
  const Trace trace = trace_of(first_batch({{.end_ns = 5, .label = 99}}));
  EXPECT_THAT(trace.events, IsEmpty());
  EXPECT_THAT(trace.warnings, ElementsAre(HasSubstr("damaged")));
}

TEST_F(Spool, ProcessesShareLabelsAndGpusHoweverTheyNumberThem) {
  SpoolBatch other = first_batch({{.start_ns = 5, .end_ns = 6, .label = kBlur, .lane = kSecondGpu}});
  std::swap(other.gpus[0], other.gpus[1]);
  SpoolWriter{folder_.path(), 1}.append(other);
  const Trace trace = trace_of(first_batch({spooled(kBlur, 1, 2, 0)}));
  EXPECT_THAT(trace.labels, SizeIs(1));
  EXPECT_THAT(trace.gpus, SizeIs(1));
  EXPECT_THAT(trace.lanes, ElementsAre(Field(&Lane::process, 0), Field(&Lane::process, 1)));
}

TEST_F(Spool, EventsAreClippedToTheWindow) {
  const Trace trace = trace_of(first_batch({spooled(kFullWait, 0, 9, 1), spooled(kFullWait, 5, 15, 2),
                                            spooled(kFullWait, 18, 30, 3), spooled(kFullWait, 20, 30, 4)}),
                               {10, 20});
  ASSERT_THAT(trace.events, SizeIs(2));
  EXPECT_EQ(span_of(trace.events[0]), (Window{10, 15}));
  EXPECT_EQ(span_of(trace.events[1]), (Window{18, 20}));
}

TEST_F(Spool, WorkThatSeemsToPrecedeItsLaunchMovesByTheLeastShift) {
  EXPECT_THAT(corrected({spooled(kLaunchCall, 1000, 1100, 1), spooled(kBlur, 950, 1050, 1),
                         spooled(kLaunchCall, 2000, 2100, 2), spooled(kBlur, 1800, 1900, 2)}),
              ElementsAre(Window{1150, 1250}, Window{2000, 2100}));
}

TEST_F(Spool, WorkThatSeemsToOutlastAWaitMovesBack) {
  EXPECT_THAT(corrected({spooled(kLaunchCall, 1000, 1100, 1), spooled(kFullWait, 1100, 2000, 2),
                         spooled(kBlur, 1500, 2300, 1)}),
              ElementsAre(Window{1200, 2000}));
}

TEST_F(Spool, ADownloadMovesBackIntoItsCallButNeverBeforeIt) {
  EXPECT_THAT(corrected({spooled(kBlockingCopy, 1000, 1100, 1), spooled(kResult, 1500, 1700, 1)},
                        Activity::kDownload),
              ElementsAre(Window{1000, 1200}));
}

TEST_F(Spool, OneGpusSkewLeavesAnotherAlone) {
  EXPECT_THAT(corrected({spooled(kLaunchCall, 1000, 1100, 1),
                         spooled(kBlur, 500, 600, 1),
                         {.start_ns = 3000, .end_ns = 3100, .label = kBlur, .lane = kSecondGpu}}),
              ElementsAre(Window{1000, 1100}, Window{3000, 3100}));
}

TEST_F(Spool, TheShiftFollowsADriftingClock) {
  // Over 100 s the GPU falls 2 ms behind. Each kernel truly starts with its launch.
  std::vector<TraceEvent> events;
  for (std::uint32_t step = 1; step <= 10'000; ++step) {
    const std::int64_t launched_ns = 10 * kMs * step;
    const std::int64_t stamped_ns = launched_ns - launched_ns / 50'000;
    events.push_back(spooled(kLaunchCall, launched_ns, launched_ns + 5000, step));
    events.push_back(spooled(kBlur, stamped_ns, stamped_ns + kMs, step));
  }
  const std::vector<Window> kernels = corrected(events);
  ASSERT_THAT(kernels, SizeIs(10'000));
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    ASSERT_THAT(kernels[i].start_ns - events[2 * i].start_ns,
                testing::AllOf(testing::Ge(0), testing::Lt(1000)))
        << i;
    ASSERT_NEAR(kernels[i].duration_ns(), kMs, 101) << i;
  }
}

}  // namespace
}  // namespace gtune
