// A fault that skips work makes the fastest configuration. None may win, and no right one may be refused.
#include "common/text.hpp"
#include "tests/tuner/frontends/spec/spec_user.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Verifying : public SpecUser {
 protected:
  Verifying() { copy_cases(); }

  static std::string sweep_of(const std::string& arguments) {
    return "sweep --no-counters --memory device " + arguments;
  }

  /// One thread makes `out` from all of `in`. `body` has those, `n` and the macro MODE, whose default is 0.
  void write_reduction(const std::string& body, const std::string& modes,
                       const std::string& more = "") const {
    write("__global__ void k(float* out, const float* in, int n) {\n" + body + "\n}",
          "kernel = 'k'\nsizes = [4096]\ngrid = 1\nblock = 1\narguments = ['out', 'in', 'i32(width)']\n"
          "parameters.MODE = " +
              modes + "\nbuffers.out = { role = 'out', size = 1 }\nbuffers.in.role = 'in'\n" + more);
  }

  /// A thread for each of 512 elements. `body` has `i`, `out`, `in` and the macro MODE.
  void write_elementwise(const std::string& body, const std::string& modes, const std::string& more = "",
                         const std::string& role = "out") const {
    write(
        "__global__ void k(float* out, const float* in, int n) {\n"
        "const int i = blockIdx.x * 64 + threadIdx.x;\nif (i >= n) return;\n" +
            body + "\n}",
        "kernel = 'k'\nsizes = [512]\ngrid = 'ceil(width / 64)'\nblock = 64\narguments = ['out', 'in', "
        "'i32(width)']\n"
        "parameters.MODE = " +
            modes + "\nbuffers.out.role = '" + role + "'\nbuffers.in.role = 'in'\n" + more);
  }

  /// Whether this value wins when it is the only candidate, and so is given every check.
  [[nodiscard]] bool wins_alone(int mode) const {
    const Transcript transcript = run(sweep_of("k.toml --set MODE=" + std::to_string(mode)));
    EXPECT_THAT(transcript.status, testing::AnyOf(0, 1)) << transcript;
    return transcript.status == 0;
  }
};

TEST_F(Verifying, ASmallUpdateIsJudgedByWhatChanged) {
  json(sweep_of("sgd.toml --size 16384 --set BLOCK_SIZE=256"));
  EXPECT_THAT(statuses("ITEMS_PER_THREAD"), ElementsAre("4|ok", "8|wrong-result", "16|wrong-result"));
  EXPECT_THAT(failures(), Each(AllOf(ContainsRegex("of 16384 elements of 'w' differ.*at index [0-9]+"),
                                     Not(HasSubstr("does not prove")))));
}

TEST_F(Verifying, ALargeMemberOfAStructHidesNoError) {
  json(sweep_of("pull.toml --size 256"));
  EXPECT_THAT(statuses("STRIDE"), ElementsAre("1|ok", "2|wrong-result", "64|wrong-result"));
  EXPECT_THAT(failures(), Each(HasSubstr("does not prove which of the two is wrong")));
}

TEST_F(Verifying, LargeValuesElsewhereHideNoError) {
  write_elementwise(
      "out[i] = i % 100 == 0 ? 1e7f * (1 + in[i]) : in[i] * (MODE == 1 && i == 301 ? 1.01f : 1);", "[0, 1]");
  sweep();
  EXPECT_THAT(failures(), ElementsAre(AllOf(HasSubstr("1 of 512 elements"), HasSubstr("at index 301"))));
}

TEST_F(Verifying, ATableThatNothingFillsIsRefusedByName) {
  EXPECT_THAT(refusal(sweep_of("lut.toml --size 4096")), HasSubstr("reads 'gain', which nothing fills"));
  edit("lut.toml", "[buffers]", "[buffers]\ngain = { role = 'constant', type = 'f32', size = 256 }");
  json(sweep_of("lut.toml --size 4096 --set BLOCK_SIZE=256"));
  EXPECT_THAT(statuses("ITEMS_PER_THREAD"), ElementsAre("1|ok", "2|wrong-result", "4|wrong-result"));
}

TEST_F(Verifying, AnAnswerThatZerosOrTheUntouchedBufferWouldPassIsRefused) {
  write_elementwise("out[i] = 0 * MODE * in[i];", "[0]");
  EXPECT_THAT(refusal(sweep_of("k.toml")), HasSubstr("'out' is all zeros"));
  write_elementwise("out[i] += (1e-30f + MODE) * in[i];", "[0]", "buffers.out.range = [1, 2]", "inout");
  EXPECT_THAT(refusal(sweep_of("k.toml")), HasSubstr("a kernel that does nothing would win"));
}

TEST_F(Verifying, AKernelThatActsOnlyOnOtherDataIsTestedOnThat) {
  write_elementwise("if (MODE == 0 ? out[i] < 0 : MODE == 1 && out[i] <= 0) out[i] = 0;", "[0, 1, 2]", "",
                    "inout");
  EXPECT_TRUE(wins_alone(1));
  EXPECT_FALSE(wins_alone(2));
}

TEST_F(Verifying, AReadPastAnInputIsWrong) {
  json(sweep_of("total.toml --size 4352"));
  EXPECT_THAT(statuses("ITEMS"), ElementsAre("1|ok", "4|wrong-result", "16|wrong-result"));
  // A maximum ignores a NaN, so the poison is a large number too.
  write_reduction(
      "float most = in[0]; for (int i = 0; i < n + MODE; ++i) most = fmaxf(most, in[i]); *out = most;",
      "[0, 1]");
  EXPECT_FALSE(wins_alone(1));
}

TEST_F(Verifying, AResultKeptFromAnEarlierCallIsWrong) {
  edit("memo.cu", "[16384 * 256]", "[2048]");
  // Its 64 steps converge, whatever the input. After two, the input still shows.
  json(sweep_of("memo.toml --size 1024"));
  edit("memo.cu", "k < 64", "k < 2");
  json(sweep_of("memo.toml --size 1024"));
  EXPECT_THAT(statuses("SKIP"), ElementsAre("0|ok", "1|wrong-result"));
  EXPECT_THAT(failures(), Each(HasSubstr("From call to call it keeps")));
}

TEST_F(Verifying, AMaximumThatStartsAtZeroOrSkipsElementsNeverWins) {
  write_reduction(R"(float most = MODE == 1 ? 0 : in[1];
                     for (int i = MODE == 2; i < n - (MODE == 3); ++i) if (MODE != 4 || i % 8 != 5) most = fmaxf(most, in[i]);
                     *out = most;)",
                  "'range(6)'");
  for (const int mode : {1, 2, 3, 4}) EXPECT_FALSE(wins_alone(mode)) << mode;
  EXPECT_TRUE(wins_alone(5));
  EXPECT_THAT(failures(), testing::Contains(HasSubstr("on negative data")));
}

TEST_F(Verifying, ASkippedExtremeShowsWithinARangeAndAmongIntegers) {
  const std::string body = R"(float most = in[1], least = in[1];
    for (int i = 0; i < n - 256 * (MODE == 1); ++i) {
      if (MODE != 2 || i % 1024 != 1023) most = fmaxf(most, in[i]);
      if (MODE != 3 || i % 8 != 5) least = fminf(least, in[i]);
    }
    *out = 1000 * most + least;)";
  write_reduction(body, "'range(5)'", "buffers.in.range = [-10, 10]");
  for (const int mode : {1, 2, 3, 4}) EXPECT_EQ(wins_alone(mode), mode == 4) << mode;
  write_reduction(body, "'range(5)'", "buffers.in.type = 'u8'");
  edit("k.cu", "const float* in", "const unsigned char* in");
  for (const int mode : {1, 2, 3, 4}) EXPECT_EQ(wins_alone(mode), mode == 4) << mode;
}

TEST_F(Verifying, AReferenceThatOverflowsOnOutliersGetsSmallerOnes) {
  write_elementwise("out[i] = expf(2 * (MODE ? fminf(in[i], 3) : in[i]));", "[0, 1]");
  EXPECT_FALSE(wins_alone(1));
}

TEST_F(Verifying, AnInputMustStayAsItWasOnFurtherDataToo) {
  write_elementwise("out[i] = fabsf(in[i]); if (MODE && in[i] < 0) ((float*)in)[i] = 0;", "[0, 1]");
  EXPECT_FALSE(wins_alone(1));
  EXPECT_THAT(failures(), Each(HasSubstr("changed its input 'in'")));
}

TEST_F(Verifying, ASumThatSamplesOrDropsItsTailNeverWinsAndOneInAnotherOrderDoes) {
  write_reduction(R"(float sums[8] = {};
                     for (int i = 0; i < n - (MODE == 1); i += MODE == 2 ? 2 : 1) sums[MODE == 3 ? i % 8 : 0] += in[i];
                     float sum = 0;
                     for (const float part : sums) sum += part;
                     *out = MODE == 2 ? 2 * sum : sum;)",
                  "'range(4)'");
  edit("k.toml", "[4096]", "[100000]");
  EXPECT_FALSE(wins_alone(1));
  EXPECT_FALSE(wins_alone(2));
  EXPECT_TRUE(wins_alone(3)) << testing::PrintToString(failures());
}

TEST_F(Verifying, OnlyInputsWithoutARangeLeaveIt) {
  const std::string body = "out[i] = MODE == 0 ? fabsf(in[i]) : in[i];";
  write_elementwise(body, "[0, 1]");
  EXPECT_FALSE(wins_alone(1));
  write_elementwise(body, "[0, 1]", "buffers.in.range = [0, 1]");
  EXPECT_TRUE(wins_alone(1));
}

TEST_F(Verifying, DataOnWhichTheReferenceIsNotFiniteDoesNotCount) {
  write_elementwise("out[i] = sqrtf(MODE == 0 ? in[i] : fabsf(in[i]));", "[0, 1]");
  EXPECT_TRUE(wins_alone(1));
}

TEST_F(Verifying, CancellationRaisesNoFalseAlarm) {
  write_elementwise(R"(const float a = in[i], b = in[(i + 1) % n], c = in[(i + 2) % n];
                       out[i] = MODE == 0 ? (a - 2 * b) + c : MODE == 1 ? (a + c) - 2 * b : float(double(a) + c - 2.0 * b);)",
                    "[0, 1, 2]");
  EXPECT_TRUE(wins_alone(1));
  EXPECT_TRUE(wins_alone(2));
  write_reduction(R"(float sum = 0;
                     for (int k = 0; k + 1 < n; ++k) { const int i = MODE ? n - 2 - k : k; sum += (in[i + 1] - 0.5f) * (in[i] - 0.5f); }
                     *out = sum;)",
                  "[0, 1]");
  EXPECT_TRUE(wins_alone(1));
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Verifying, SumsThatAreMoreAccurateThanTheDefaultAreTimed) {
  json(sweep_of("long_sum.toml"));
  EXPECT_THAT(statuses("ACCUMULATORS"), ElementsAre("1|ok", "8|ok", "32|ok"))
      << testing::PrintToString(failures());
}

TEST_F(Verifying, ADefaultThatLeavesOutWhatAnotherWritesGivesNoWinner) {
  edit("scale.toml", "default = 1", "default = 4");
  edit("scale.toml", R"("out" })", R"("inout" })");
  const Transcript transcript = run(sweep_of("scale.toml --size 4095"));
  EXPECT_EQ(transcript.status, 1);
  EXPECT_THAT(failures(), ElementsAre(AllOf(HasSubstr("the default configuration leaves 3 elements"),
                                            HasSubstr("no independent reference"))));
  EXPECT_THAT(transcript.out, HasSubstr("unwritten"));
  EXPECT_EQ(count("winners"), 0);
}

TEST_F(Verifying, RandomIndicesThatLeaveNoWorkAreRefusedByName) {
  edit("rowsum_sized.toml", "64000000", "640000");
  for (const char* spec : {"rowsum.toml --size 8192", "rowsum_sized.toml --size 1001"})
    EXPECT_THAT(refusal(sweep_of(spec)),
                AllOf(HasSubstr("'row_start'"), HasSubstr("says nothing of real work")));
  EXPECT_EQ(count("winners"), 0);
}

TEST_F(Verifying, ABoolHoldsZeroOrOneWhateverTheSpecCallsIt) {
  for (const char* type : {"\"bool\"", "\"u8\""}) {
    std::filesystem::copy_file(std::filesystem::path{GTUNE_CASES} / "mask.toml", folder() / "mask.toml",
                               std::filesystem::copy_options::overwrite_existing);
    edit("mask.toml", "\"u8\"", type);
    json(sweep_of("mask.toml --size 1024 --set block_x=256"));
  }
  EXPECT_THAT(statuses("BRANCHLESS"), ElementsAre("0|ok", "1|ok"));
}

TEST_F(Verifying, AStructIsLaidOutAsTheCompilerDoes) {
  const std::vector<float> fives(4096, 5);
  folder().write("answer.bin", as_text(std::as_bytes(std::span{fives})));
  json(sweep_of("layout.toml"));
  edit("layout.cu", "float2 line;", "alignas(16) float2 line;");
  json(sweep_of("layout.toml"));
  EXPECT_THAT(failures(), IsEmpty());
}

}  // namespace
}  // namespace gtune
