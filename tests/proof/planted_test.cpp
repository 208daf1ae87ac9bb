// The rules on the programs in examples/planted, as tests/proof/prove.py recorded and timed them on an H100.
#include <gmock/gmock.h>

#include <fstream>
#include <set>

#include "common/files.hpp"
#include "db/records/json_support.hpp"
#include "db/store.hpp"
#include "profiler/analysis/program/program_findings.hpp"
#include "profiler/capture/code/machine_code.hpp"
#include "profiler/capture/demangle.hpp"

namespace gtune {
namespace {

struct ProgramPair {
  std::string program;
  FindingId planted{};
  RunId slow_run{};
  RunId mended_run{};
  double measured_gain = 0;

  [[nodiscard]] bool is_whole_call() const { return planted < FindingId::kMemoryBound; }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramPair, program, planted, slow_run, mended_run, measured_gain)

std::vector<ProgramPair> program_pairs() { return Json::parse(std::ifstream{GTUNE_PLANTED "/planted.json"}); }

/// Empty for a script, and without nvcc.
std::string cubin_of(const ProgramPair& pair) {
  if (!pair.program.ends_with(".cu")) return "";
  return read_or_empty((std::filesystem::path{GTUNE_PLANTED} / pair.program).replace_extension(".cubin"));
}

Explanation explained(const ProgramPair& pair, RunId run, bool with_counters) {
  static const Store store = Store::open_for_reading(GTUNE_PLANTED "/planted.db");
  Profile profile = store.profile(run).value();
  const std::string cubin = cubin_of(pair);
  const MachineCode code{cubin};
  for (const CubinSymbol& kernel : code.functions())
    profile.trace.code[demangled(std::string{kernel.name})] = code.outline_of(kernel);
  const Peaks peaks = store.peaks(profile.trace.gpus.at(0).device).value();
  return analyse_program(profile.trace, {peaks},
                         with_counters && profile.counters ? &*profile.counters : nullptr)
      .steady;
}

class InjectedBottleneck : public testing::TestWithParam<ProgramPair> {
 protected:
  void SetUp() override {
    if (GetParam().planted == FindingId::kNarrowAccesses && cubin_of(GetParam()).empty())
      GTEST_SKIP() << "needs nvcc";
  }

  static void expect_first_and_absent(bool with_counters) {
    const ProgramPair& pair = GetParam();
    const Finding first = explained(pair, pair.slow_run, with_counters).findings.at(0);
    EXPECT_EQ(name(first.id), name(pair.planted));
    if (pair.is_whole_call()) {
      EXPECT_NEAR(first.speedup() / pair.measured_gain, 1, 0.25);
    }
    EXPECT_LT(first.speedup(), 1.3 * pair.measured_gain);
    for (const Finding& finding : explained(pair, pair.mended_run, with_counters).findings)
      EXPECT_NE(name(finding.id), name(pair.planted));
  }
};

TEST_P(InjectedBottleneck, CauseComesFirstAndIsAbsentFromTheFixedVersion) { expect_first_and_absent(true); }

TEST_P(InjectedBottleneck, WithoutCountersTheCauseIsFoundOrNamedAsUnjudged) {
  if (GetParam().is_whole_call()) return expect_first_and_absent(false);
  const Explanation explanation = explained(GetParam(), GetParam().slow_run, false);
  if (std::ranges::count(explanation.findings, GetParam().planted, &Finding::id) > 0) return;
  EXPECT_THAT(explanation.unjudged,
              testing::Contains(testing::HasSubstr(std::string{name(GetParam().planted)})));
}

void PrintTo(const ProgramPair& pair, std::ostream* out) { *out << pair.program; }

INSTANTIATE_TEST_SUITE_P(RecordedOnAnH100, InjectedBottleneck, testing::ValuesIn(program_pairs()));

TEST(ExamplePrograms, AreAllRecorded) {
  std::set<std::string> recorded{"planted.py"};
  for (const ProgramPair& pair : program_pairs()) recorded.insert(pair.program);
  std::set<std::string> present;
  for (const auto& file : std::filesystem::directory_iterator{GTUNE_PLANTED_SOURCES}) {
    if (file.path().extension() == ".cu" || file.path().extension() == ".py")
      present.insert(file.path().filename());
  }
  EXPECT_EQ(recorded, present);
}

}  // namespace
}  // namespace gtune
