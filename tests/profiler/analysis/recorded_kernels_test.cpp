#include "tests/profiler/analysis/recorded_kernels.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "db/records/metrics.hpp"

namespace gtune {
namespace {

using enum FindingId;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Every recorded kernel that has a fault. The others are healthy, or merely bound.
const std::map<std::string, FindingId>& faults() {
  static const std::map<std::string, FindingId> kFaults{{"small_grid slow", kSmallGrid},
                                                        {"chain<0>", kSmallGrid},
                                                        {"copy_with_few_blocks", kSmallGrid},
                                                        {"torch interpolate", kSmallGrid},
                                                        {"torch batch_norm statistics", kSmallGrid},
                                                        {"tail_wave slow", kTailWave},
                                                        {"chain<1>", kTailWave},
                                                        {"low_occupancy slow", kLowOccupancy},
                                                        {"copy_in_tiny_blocks", kLowOccupancy},
                                                        {"many_registers", kLowOccupancy},
                                                        {"register_spill slow", kRegisterSpill},
                                                        {"local_histogram", kRegisterSpill},
                                                        {"uncoalesced slow", kUncoalesced},
                                                        {"row_per_thread", kUncoalesced},
                                                        {"one_field_of_struct<8>", kUncoalesced},
                                                        {"one_field_of_struct<2>", kUncoalesced},
                                                        {"naive_transpose", kUncoalesced},
                                                        {"random_gather", kUncoalesced},
                                                        {"torch transpose", kUncoalesced},
                                                        {"bank_conflicts slow", kBankConflicts},
                                                        {"tree_sum<true>", kBankConflicts},
                                                        {"shared_row_per_thread<16>", kBankConflicts},
                                                        {"torch cumsum", kBankConflicts},
                                                        {"divergence slow", kDivergence},
                                                        {"uneven_loops", kDivergence},
                                                        {"chain<3>", kDivergence},
                                                        {"fp64_bound slow", kFp64Bound},
                                                        {"literals<double>", kFp64Bound},
                                                        {"constant_cache slow", kConstantCache},
                                                        {"constant_polynomial<8192>", kConstantCache},
                                                        {"constant_filter<8192>", kConstantCache},
                                                        {"constant_by_thread", kConstantCache}};
  return kFaults;
}

std::vector<FindingId> specific(std::vector<FindingId> ids) {
  std::erase_if(ids, [](FindingId id) { return id < kSmallGrid || id == kAtLimit; });
  return ids;
}

std::vector<Finding> findings_of(const std::string& label) {
  return kernel_findings(recorded_kernels().at(label), h100(), h100_peaks());
}

TEST(RecordedKernels, EachInjectedCauseComesFirstAndIsGoneFromItsFixedVersion) {
  for (const FindingId id : every<FindingId>()) {
    // The causes after these need the machine code, and have recordings of whole programs.
    if (id < kLatencyBound || id > kConstantCache) continue;
    std::string program{name(id)};
    std::ranges::replace(program, '-', '_');
    EXPECT_EQ(ids_on_h100(recorded_kernels().at(program + " slow")).at(0), id) << program;
    EXPECT_THAT(ids_on_h100(recorded_kernels().at(program + " mended")), Not(Contains(id))) << program;
  }
}

TEST(RecordedKernels, GetTheirOwnBottleneckAndNoOtherWithOrWithoutMeasuredPeaks) {
  for (const auto& [label, fault] : faults()) ASSERT_TRUE(recorded_kernels().contains(label)) << label;
  for (const auto& [label, kernel] : recorded_kernels()) {
    const auto expected =
        faults().contains(label) ? std::vector{faults().at(label)} : std::vector<FindingId>{};
    EXPECT_EQ(specific(ids_on_h100(kernel)), expected) << label;
    std::vector<FindingId> without_peaks;
    for (const Finding& finding : kernel_findings(kernel, h100(), {})) without_peaks.push_back(finding.id);
    EXPECT_EQ(specific(without_peaks), expected) << label;
  }
}

TEST(RecordedKernels, WithoutCountersShowOnlyTheFaultsOfTheirGrids) {
  for (auto [label, kernel] : recorded_kernels()) {
    kernel.counters.clear();
    const auto fault = faults().find(label);
    const bool of_grid =
        fault != faults().end() && (fault->second == kSmallGrid || fault->second == kTailWave);
    EXPECT_EQ(ids_on_h100(kernel), of_grid ? std::vector{fault->second} : std::vector<FindingId>{}) << label;
  }
}

TEST(RecordedKernels, AFaultOutranksItsSymptom) {
  for (const auto& [label, fault] : faults()) {
    // Its conflicts are real but slight: it mostly waits for memory and at barriers.
    if (label == "torch cumsum") continue;
    EXPECT_EQ(findings_of(label).at(0).id, fault) << label;
  }
}

TEST(RecordedKernels, KeepTheirFaultsWhenTheCountersStrayByThreePercent) {
  std::mt19937 random{1};
  std::uniform_real_distribution stray{0.97, 1.03};
  for (int round = 0; round < 20; ++round) {
    for (auto [label, kernel] : recorded_kernels()) {
      if (!label.ends_with(" slow") && !label.ends_with(" mended") && !label.starts_with("cub")) continue;
      const std::vector<FindingId> steady = specific(ids_on_h100(kernel));
      for (auto& [metric, value] : kernel.counters) value *= stray(random);
      EXPECT_EQ(specific(ids_on_h100(kernel)), steady) << label;
    }
  }
}

TEST(RecordedKernels, AtThePeakTheyGetThatAloneWithItsResource) {
  for (const auto& [label, resource] :
       std::map<std::string, std::string>{{"torch add", "memory"},
                                          {"cub sum", "memory"},
                                          {"torch mm", "tensor cores"},
                                          {"cublas dgemm", "tensor cores"},
                                          {"fp64_bound mended", "float arithmetic"}}) {
    const std::vector<Finding> findings = findings_of(label);
    ASSERT_EQ(findings.size(), 1) << label;
    EXPECT_EQ(findings[0].id, kAtLimit) << label;
    EXPECT_EQ(findings[0].after_us, findings[0].before_us) << label;
    EXPECT_THAT(findings[0].claim, HasSubstr(resource)) << label;
  }
}

TEST(RecordedKernels, WithoutAFaultTheyAreBoundByWhatIsBusiest) {
  for (const auto& [label, id] : std::map<std::string, FindingId>{{"plain_copy<float>", kMemoryBound},
                                                                  {"naive_product", kMemoryBound},
                                                                  {"cublas sgemm 4096", kComputeBound},
                                                                  {"torch randn", kComputeBound},
                                                                  {"plain_copy<char>", kLatencyBound},
                                                                  {"chase_pointers", kLatencyBound}}) {
    EXPECT_THAT(ids_on_h100(recorded_kernels().at(label)), ElementsAre(id)) << label;
  }
  EXPECT_THAT(findings_of("cub sum, last step"), IsEmpty());
}

TEST(RecordedKernels, TheAdviceAgainstLatencyFitsTheKernel) {
  EXPECT_THAT(findings_of("latency_bound slow").at(0).advice, HasSubstr("loads in flight"));
  EXPECT_THAT(findings_of("gtune global atomics").at(0).advice, HasSubstr("atomics"));
  EXPECT_THAT(findings_of("gtune global atomics").at(0).claim, HasSubstr("atomics"));
  EXPECT_THAT(findings_of("torch conv2d").at(0).advice, HasSubstr("tensor cores"));
  EXPECT_THAT(findings_of("gtune u8 tile").at(0).advice, Not(HasSubstr("tensor cores")));
}

TEST(RecordedKernels, DataThatStaysInL2IsNotChargedToMemory) {
  const KernelFacts& kernel = recorded_kernels().at("plain_copy<float4> in L2");

  EXPECT_EQ(kernel_findings(kernel, h100(), h100_peaks()).at(0).evidence.at(0).name, "utilization of L2");
}

TEST(RecordedKernels, EstimatedSpeedupsAreWithinAQuarterOfTheFixedVersions) {
  for (const std::string program : {"small_grid", "tail_wave", "low_occupancy", "register_spill",
                                    "bank_conflicts", "divergence", "fp64_bound", "latency_bound"}) {
    const double measured =
        recorded_kernels().at(program + " slow").time_us / recorded_kernels().at(program + " mended").time_us;
    EXPECT_NEAR(findings_of(program + " slow").at(0).speedup() / measured, 1, 0.25) << program;
  }
}

TEST(RecordedKernels, NoFindingRestsOnACounterThatIsMissing) {
  for (const auto& [label, whole] : recorded_kernels()) {
    for (const char* metric : metric::kAll) {
      KernelFacts kernel = whole;
      kernel.counters.erase(metric);
      for (const Finding& finding : kernel_findings(kernel, h100(), h100_peaks())) {
        EXPECT_THAT(undecidable(kernel), Not(Contains(finding.id))) << label << " without " << metric;
        EXPECT_TRUE(finding.after_us > 0 && finding.after_us <= finding.before_us)
            << label << " without " << metric;
      }
    }
    // Some recordings lack this one metric.
    EXPECT_EQ(undecidable(whole), whole.counters.contains(metric::kConstantHits)
                                      ? std::vector<FindingId>{}
                                      : std::vector{kConstantCache})
        << label;
  }
}

TEST(RecordedKernels, ACounterOfZeroGivesNoInfiniteSpeedup) {
  for (const auto& [label, whole] : recorded_kernels()) {
    for (const char* metric : metric::kAll) {
      KernelFacts kernel = whole;
      kernel.counters[metric] = 0;
      for (const Finding& finding : kernel_findings(kernel, h100(), h100_peaks())) {
        EXPECT_TRUE(std::isfinite(finding.speedup()) && finding.speedup() >= 1)
            << label << " with no " << metric;
      }
    }
  }
}

}  // namespace
}  // namespace gtune
