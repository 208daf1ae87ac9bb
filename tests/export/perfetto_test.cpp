#include "tuner/export/formats.hpp"

#include <random>

#include "db/records/json_support.hpp"
#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

enum Label : std::uint8_t { kCall, kKernel, kCopy, kRange, kFault };
enum Place : std::uint8_t { kThread, kStream, kPaging, kChildStream };

class Perfetto : public testing::Test {
 protected:
  /// The timed events, each with the names of its `process` and `track`.
  std::vector<Json> written() {
    write_perfetto(folder / "trace.json", trace);
    const Json file = Json::parse(content_of(folder / "trace.json"));
    std::map<Json, Json> titles;
    std::vector<Json> events;
    for (Json event : file.at("traceEvents")) {
      if (event.at("ph") == "M") {
        EXPECT_TRUE(titles.emplace(event.value("tid", event.at("pid")), event.at("args").at("name")).second);
        continue;
      }
      event["process"] = titles.at(event.at("pid"));
      event["track"] = titles.at(event.at("tid"));
      events.push_back(event);
    }
    return events;
  }

  std::vector<Json> members(const char* member) {
    std::vector<Json> values;
    for (const Json& event : written()) values.push_back(event.value(member, Json{}));
    return values;
  }

  ScratchFolder folder;
  Trace trace{.labels = {{Activity::kApiCall, "cudaGraphLaunch"},
                         {Activity::kKernel, "void blur<3>(float*)", LaunchShape{{4, 2, 1}, {32, 8, 1}, 40}},
                         {Activity::kUpload, "pageable to device"},
                         {Activity::kRange, "frame"},
                         {Activity::kPageFault, "fault"}},
              .lanes = {{0, {}, 71}, {0, 0, 7}, {0, 0, {}}, {1, 0, 7}},
              .sites = {{}, {"main at app.cu:4"}},
              .processes = {{70, "app"}, {80, "child"}},
              .gpus = {{{.name = "H100"}}}};
};

TEST_F(Perfetto, AnEmptyTraceIsAValidFile) { EXPECT_THAT(written(), IsEmpty()); }

TEST_F(Perfetto, NamesEventsAndTheirPlaces) {
  trace.events = {{0, 9000, 0, kRange, kThread},
                  {5, 1005, 0, kCall, kThread, 0, 1},
                  {1007, 3'000'000'001'008, 0, kKernel, kStream},
                  {2000, 2000, 5'000'000'000, kCopy, kChildStream},
                  {3000, 4000, 0, kFault, kPaging}};
  EXPECT_THAT(members("name"),
              ElementsAre("frame", "cudaGraphLaunch", "blur<3>", "pageable to device", "fault"));
  EXPECT_THAT(members("track"), ElementsAre("Thread 71 NVTX", "Thread 71", "Stream 7", "Stream 7", "Paging"));
  const std::vector<Json> events = written();
  EXPECT_EQ(events[1].at("process"), "app (pid 70)");
  EXPECT_EQ(events[1].at("args").at("caller"), "main at app.cu:4");
  EXPECT_EQ(events[2].at("ts"), 1.007);
  EXPECT_EQ(events[2].at("dur"), 3'000'000'000.001);
  EXPECT_EQ(events[2].at("args").at("kernel"), "void blur<3>(float*)");
  EXPECT_EQ(events[2].at("args").at("grid"), Json({4, 2, 1}));
  EXPECT_EQ(events[3].at("process"), "child (pid 80) on GPU 0: H100");
  EXPECT_EQ(events[3].at("args").at("bytes"), 5'000'000'000);
}

TEST_F(Perfetto, ArrowsLeadFromACallToAllItsWorkAndToNoOther) {
  trace.events = {{0, 10, 0, kCall, kThread, 5},
                  {20, 30, 0, kKernel, kStream, 5},
                  {30, 40, 0, kCopy, kStream, 5},
                  {40, 50, 0, kKernel, kChildStream, 5},
                  {50, 60, 0, kKernel, kStream, 4}};
  EXPECT_THAT(members("bind_id"), ElementsAre(5, 5, 5, nullptr, nullptr));
  EXPECT_THAT(members("flow_out"), ElementsAre(true, nullptr, nullptr, nullptr, nullptr));
  EXPECT_THAT(members("flow_in"), ElementsAre(nullptr, true, true, nullptr, nullptr));
}

TEST_F(Perfetto, EventsOfOneTrackNestOrFollowEachOtherAndNoneIsLost) {
  std::mt19937 random{3};
  std::int64_t start_ns = 0;
  for (int i = 0; i < 10'000; ++i) {
    start_ns += static_cast<std::int64_t>(random() % 4);
    const bool is_range = random() % 2 == 0;
    trace.events.push_back({start_ns, start_ns + static_cast<std::int64_t>(random() % 30), 0,
                            is_range ? kRange : kKernel, is_range ? kThread : kStream});
  }
  const std::vector<Json> events = written();
  ASSERT_THAT(events, SizeIs(trace.events.size()));
  std::map<Json, std::vector<std::int64_t>> open_ends;
  int nested = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const TraceEvent& event = trace.events[i];
    std::vector<std::int64_t>& open = open_ends[events[i].at("tid")];
    while (!open.empty() && open.back() <= event.start_ns) open.pop_back();
    ASSERT_TRUE(open.empty() || (event.label == kRange && event.end_ns <= open.back())) << events[i];
    nested += open.empty() ? 0 : 1;
    open.push_back(event.end_ns);
  }
  EXPECT_GT(nested, 0);
  EXPECT_LT(open_ends.size(), 40);
}

TEST_F(Perfetto, NamesMayHoldAnyBytes) {
  const std::string odd = std::string{"\"}{\\\n\x1b"} + '\0';
  trace.labels[kRange].name = trace.labels[kKernel].name = trace.processes[0].name = trace.sites[1].function =
      odd + "\xff";
  trace.events = {{0, 1, 0, kRange, kThread, 0, 1}, {0, 1, 0, kKernel, kStream}};
  EXPECT_EQ(written().at(0).at("name"), odd + "\uFFFD");
}

TEST_F(Perfetto, RefusesAFileThatCannotBeWritten) {
  EXPECT_THAT(refusal_of([&] { write_perfetto(folder / "no/trace.json", trace); }),
              HasSubstr("does not exist"));
}

}  // namespace
}  // namespace gtune
