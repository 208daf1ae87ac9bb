// These use the toolkit's own CUPTI, whose host functions need no GPU.
#include "profiler/capture/counters/counter_plan.hpp"

#include <gmock/gmock.h>

#include "db/records/metrics.hpp"
#include "profiler/capture/counters/counter_reader.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

class Chips : public testing::Test {
 protected:
  [[nodiscard]] std::vector<std::string> lacking_on(const char* chip) const {
    std::vector<std::string> lacking{metric::kAll.begin(), metric::kAll.end()};
    for (const char* metric : CounterPlan{api, chip}.metrics()) std::erase(lacking, metric);
    return lacking;
  }

  [[nodiscard]] std::size_t passes_on(const char* chip) const {
    const CounterPlan plan{api, chip};
    std::vector image(plan.image().begin(), plan.image().end());
    auto params = GTUNE_PROFILER_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params);
    params.configImageSize = image.size();
    params.pConfigImage = image.data();
    GTUNE_PROFILER_CALL(api, cuptiProfilerHostGetNumOfPasses, &params);
    return params.numOfPasses;
  }

  ProfilerApi api;
};

TEST_F(Chips, FromAmpereToHopperHaveEveryMetric) {
  for (const char* chip : {"GA100", "GA102", "AD102", "GH100"})
    EXPECT_THAT(lacking_on(chip), IsEmpty()) << chip;
}

TEST_F(Chips, OthersLoseOnlyWhatTheyLack) {
  EXPECT_THAT(lacking_on("TU104"), UnorderedElementsAre(metric::kCopiedBytes));
  EXPECT_THAT(lacking_on("GB100"), UnorderedElementsAre(metric::kConstantWait));
  EXPECT_THAT(lacking_on("GA10B"), UnorderedElementsAre(metric::kMemoryBusy, metric::kMemoryReadBytes,
                                                        metric::kMemoryWrittenBytes));
}

TEST_F(Chips, OneThatRenamedAMetricIsAskedByItsOwnName) {
  const char* own_name = CuptiLibrary{}.api_version >= 130000 ? "dram__bytes_op_read.sum" : "read.sum";
  EXPECT_THAT(CounterPlan(api, "GB202").metrics(),
              Contains(AllOf(StartsWith("dram__bytes"), EndsWith(own_name))));
}

TEST_F(Chips, NoneNeedsMoreThanADozenPasses) {
  for (const char* chip : {"TU104", "GA100", "GA102", "AD102", "GH100", "GB100", "GB202"})
    EXPECT_LE(passes_on(chip), 12) << chip;
}

TEST_F(Chips, AnUnknownOneAsksForANewerToolkit) {
  EXPECT_THAT([&] { CounterPlan(api, "ZZ999"); },
              ThrowsMessage<CountersUnavailable>(AllOf(HasSubstr("ZZ999"), HasSubstr("newer"))));
}

TEST(CounterReader, NeedsAContext) {
  EXPECT_THAT([] { CounterReader{}; }, ThrowsMessage<CountersUnavailable>(HasSubstr("need a GPU")));
}

TEST(CounterReader, SaysHowToAllowCounters) {
  EXPECT_THAT(why_no_counters(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, ""),
              AllOf(HasSubstr("root"), HasSubstr("CAP_SYS_ADMIN"),
                    HasSubstr("NVreg_RestrictProfilingToAdminUsers=0")));
  EXPECT_THAT(why_no_counters(CUPTI_ERROR_HARDWARE_BUSY, ""), HasSubstr("another tool"));
}

}  // namespace
}  // namespace gtune
