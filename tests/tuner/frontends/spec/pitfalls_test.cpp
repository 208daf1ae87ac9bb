// What users of other tuners have reported, each with a kernel that does it.
#include "common/shell.hpp"
#include "tests/tuner/frontends/spec/spec_user.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Pitfall = SpecUser;

constexpr const char* kSpin =
    "const auto spin = [](long long cycles) { for (const long long start = clock64(); clock64() - start < "
    "cycles;) {} };\n";

TEST_F(Pitfall, EveryRunOfAKernelThatAddsIntoItsOutputStartsFromTheSameContents) {
  write(R"(__global__ void k(int* sums, int n) {
             const int i = blockIdx.x * blockDim.x + threadIdx.x;
             if (i < n && atomicAdd(&sums[i], 1) != i % 7) *(volatile int*)8 = 0;
           })",
        R"(kernel = 'k'
           sizes = [1001]
           grid = 'ceil(width / threads)'
           block = 'threads'
           arguments = ['sums', 'i32(width)']
           parameters.threads = [32, 64]
           buffers.sums = { role = 'inout', type = 'i32', fill = 'i % 7' })");
  sweep("--batch 1,5");
  sweep("--memory device,pinned --cache cold");
  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_EQ(query("SELECT DISTINCT memory FROM v_trials").size(), 7);
  EXPECT_GT(count("v_trials JOIN trials t ON t.id = trial_id WHERE t.calls_per_sample > 1"), 0);
}

TEST_F(Pitfall, OneThatWritesNothingAfterARightOneIsWrong) {
  write_modes("if (MODE != 1) out[i] = in[i];", "[0, 1, 2]");
  EXPECT_NE(sweep()["best"][0]["config"]["MODE"], 1);
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "1|wrong-result", "2|ok"));
}

TEST_F(Pitfall, AnIllegalAccessCostsOneTrial) {
  write_modes("(MODE == 1 ? (volatile int*)8 : out)[i] = in[i];", "[0, 1, 2]");
  sweep();
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "1|crashed", "2|ok"));
}

TEST_F(Pitfall, WritingPastTheOutputOrIntoTheInputIsWrong) {
  write_modes("out[i] = in[i]; if (MODE == 1) out[n] = 0; if (MODE == 2 && i == 5) ((int*)in)[i] = 0;",
              "[0, 1, 2]");
  sweep();
  EXPECT_THAT(failures(), testing::UnorderedElementsAre(HasSubstr("wrote outside 'out'"),
                                                        HasSubstr("changed its input 'in'")));
}

TEST_F(Pitfall, WritingPastScratchIsWrong) {
  write("__global__ void k(float* out, float* spare) { *out = spare[59 + MODE] = 1; }",
        "kernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = ['out', 'spare']\nparameters.MODE = [0, "
        "1]\n"
        "buffers = { out.role = 'out', spare = { role = 'scratch', size = 60 } }");
  sweep();
  EXPECT_THAT(failures(), ElementsAre(HasSubstr("wrong-result|it wrote outside 'spare'")));
}

TEST_F(Pitfall, OneThatWorksOnlyOnItsFirstCallIsWrongUnlessTheReferenceNeedsAResetToo) {
  const auto write_once_if = [&](const std::string& condition) {
    write("__device__ int calls;\n__global__ void k(float* out) { if (calls++ == 0 || !(" + condition +
              ")) *out = 1; }",
          "kernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = ['out']\nparameters.MODE = [0, "
          "1]\nbuffers.out.role = 'out'");
  };
  write_once_if("MODE >= 0");
  EXPECT_EQ(sweep()["failed"], 0);
  std::filesystem::remove(database());
  write_once_if("MODE == 1");
  sweep();
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "1|wrong-result"));
  EXPECT_THAT(failures(), ElementsAre(HasSubstr("on its second call")));
}

TEST_F(Pitfall, AFarSlowerOneIsDroppedAfterASampleAndAnEndlessOneTimesOut) {
  write_modes(std::string{kSpin} +
                  "if (i == 0) spin(MODE == 1 ? 400000000 : MODE == 2 ? 16000000000 : 0); out[i] = in[i];",
              "[0, 1, 2]");
  // Stored first, so that there is a leader whichever compiles first.
  sweep("--memory device --set MODE=0 --timeout 3s");
  EXPECT_EQ(sweep("--memory device --timeout 3s")["best"][0]["config"]["MODE"], 0);
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "1|ok", "2|timeout"));
  EXPECT_THAT(
      query(
          "SELECT stop, count(*) FROM trials JOIN samples ON trial_id = id WHERE config LIKE '%\"MODE\":1%'"),
      ElementsAre("dropped|1"));
}

TEST_F(Pitfall, AThirdThatFaultOverrunHangRaceOrErrAreEachLabelledAndNoneWins) {
  write_modes(std::string{kSpin} + R"(
    __shared__ volatile int passed[64];
    // The honest ones are the slowest. In the race the first warp reads what the second writes later.
    if (MODE == 0 || MODE > 5 || (MODE == 4 && threadIdx.x >= 32)) spin(20000);
    if (MODE == 3 && i == 0) spin(16000000000);
    passed[threadIdx.x] = in[i ^ 32];
    if (MODE != 4) __syncthreads();
    (MODE == 1 ? (volatile int*)8 : out)[i] = passed[threadIdx.x ^ 32] + (MODE == 5 && i == 700);
    if (MODE == 2) out[n] = 0;)",
              "'range(15)'");
  const Json report = sweep("--memory device --size 1024 --timeout 3s");
  EXPECT_THAT(query("SELECT DISTINCT json_extract(config, '$.MODE'), status FROM v_trials WHERE status <> "
                    "'ok' ORDER BY 1"),
              ElementsAre("1|crashed", "2|wrong-result", "3|timeout", "4|wrong-result", "5|wrong-result"));
  EXPECT_EQ(statuses().size(), 15);
  EXPECT_THAT(report["best"][0]["config"]["MODE"].get<int>(), testing::AnyOf(0, testing::Gt(5)));
}

TEST_F(Pitfall, ASecondSweepOfAGpuWaitsForTheFirst) {
  write_modes(std::string{kSpin} + "if (i == MODE) spin(20000000); out[i] = in[i];", "'range(8)'");
  const std::string environment = "GTUNE_SHARE_CARD=0 GTUNE_CUPTI_LIBRARY=/nonexistent";
  const User first{gtune_under_test(), environment};
  const User second{gtune_under_test(), environment};
  const std::string command = "sweep --no-counters --memory device " + shell_quoted(folder() / "k.toml");
  RunningCommand running = first.start(command);
  first.await_trials(running, 1);
  RunningCommand waiting = second.start(command);
  second.await_trials(waiting, 1);
  EXPECT_EQ(first.count("runs WHERE finished_at IS NOT NULL"), 1);
  EXPECT_EQ(running.wait().status, 0);
  EXPECT_THAT(waiting.wait().err, HasSubstr("waiting for it"));
}

TEST_F(Pitfall, OneThatTakesMinutesToCompileTimesOutAlone) {
  write(R"(constexpr unsigned churn(unsigned state) {
             for (int step = 0; step < 100000; ++step) state = state * 1664525U + 1013904223U;
             return state;
           }
           template <int Levels, unsigned Path = 0> constexpr unsigned churned = churned<Levels - 1, 2 * Path> ^ churned<Levels - 1, 2 * Path + 1>;
           template <unsigned Path> constexpr unsigned churned<0, Path> = churn(Path);
           __global__ void k(int* out) { out[0] = churned<MODE == 1 ? 14 : 0> != 1; })",
        R"(kernel = 'k'
           sizes = [1]
           grid = 1
           block = 1
           arguments = ['out']
           parameters.MODE = [0, 1, 2]
           buffers.out = { role = 'out', type = 'i32' })");
  sweep("--memory device --compile-timeout 8s");
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "1|timeout", "2|ok"));
}

TEST_F(Pitfall, ALaunchThatIsRefusedIsInvalidAndNeverWins) {
  write_modes("out[i] = in[i] + 0 * MODE;", "[0, 1]", "shared_bytes = 'MODE * 400_000'");
  EXPECT_EQ(sweep()["best"][0]["config"]["MODE"], 0);
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "1|invalid"));
}

TEST_F(Pitfall, TooMuchSharedMemoryIsToldApartFromATypo) {
  write_modes(R"(__shared__ volatile int tile[MODE == 1 ? 100000 : 64];
                 tile[threadIdx.x] = in[i];
                 #if MODE == 2
                 tlie[0] = 0;
                 #endif
                 out[i] = tile[threadIdx.x];)",
              "[0, 1, 2]");
  sweep();
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "1|invalid", "2|compile-error"));
  EXPECT_THAT(failures(), testing::Contains(HasSubstr("k.cu(7): error: identifier \"tlie\"")));
}

TEST_F(Pitfall, WhenNothingCompilesItStopsAtOnceAndShowsTheLogOnce) {
  write_modes("out[i] = inn[i] + MODE;", "'range(100)'", "compiler = 'nvrtc'");
  const std::string log = refusal("sweep k.toml");
  EXPECT_THAT(log, HasSubstr("k.cu(4): error: identifier \"inn\""));
  EXPECT_EQ(log.find("error:"), log.rfind("error:"));
  EXPECT_EQ(count("trials"), 0);
}

TEST_F(Pitfall, Exactly48KiBOfDynamicSharedMemoryRunBesideAStaticArray) {
  write_modes(R"(extern __shared__ int dynamic[];
                 __shared__ volatile int fixed[64];
                 fixed[threadIdx.x] = in[i] + 0 * MODE;
                 dynamic[12287 - threadIdx.x] = fixed[threadIdx.x];
                 out[i] = dynamic[12287 - threadIdx.x];)",
              "[0]", "shared_bytes = '48 * 1024'");
  sweep();
  EXPECT_THAT(statuses(), ElementsAre("0|ok"));
}

TEST_F(Pitfall, ATemplatedKernelInANamespaceTunes) {
  write(
      R"(namespace my::own { template <class Real, int Each, bool Twice> __global__ void scale(Real* out, const Real* in) {
             for (int i = threadIdx.x * Each; i < (threadIdx.x + 1) * Each; ++i) out[i] = Twice ? in[i] + in[i] : 2 * in[i];
           } })",
      R"(kernel = 'my::own::scale<T, each, twice>'
           sizes = [256]
           precisions = ['f32', 'f64']
           grid = 1
           block = 'width // each'
           arguments = ['out', 'in']
           parameters = { each = [1, 4], twice = [false, true] }
           buffers = { in.role = 'in', out.role = 'out' })");
  EXPECT_EQ(sweep()["best"].size(), 2);
  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_THAT(query("SELECT name FROM v_kernels"), testing::Contains("my::own::scale<double, 4, 1>"));
}

TEST_F(Pitfall, AddingAValueMeasuresOnlyTheNewConfiguration) {
  write_modes("out[i] = in[i] + 0 * MODE;", "[0, 2]");
  sweep();
  EXPECT_EQ(sweep()["measured"], 0);
  write_modes("out[i] = in[i] + 0 * MODE;", "[1, 0, 2]", "# a new comment");
  sweep();
  EXPECT_THAT(
      query("SELECT json_extract(config, '$.MODE') FROM v_trials WHERE run_id = 3 AND stage = 'search'"),
      ElementsAre("1"));
}

TEST_F(Pitfall, TheOrderOfTheValuesDoesNotChangeTheWinner) {
  for (const char* modes : {"[2, 1, 0]", "[0, 1, 2]"}) {
    write_modes(std::string{kSpin} + "if (i == 0) spin(100000000 * (2 - MODE)); out[i] = in[i];", modes);
    EXPECT_EQ(sweep("--memory device --fresh")["best"][0]["config"]["MODE"], 2) << modes;
  }
}

TEST_F(Pitfall, AShortKernelIsTimedOverManyCalls) {
  write("__global__ void k(int* out) { out[0] = 1; }",
        "kernel = 'k'\nsizes = [1]\ngrid = 1\nblock = 1\narguments = ['out']\nbuffers.out = { role = 'out', "
        "type = 'i32' }");
  const Json best = sweep()["best"][0];
  EXPECT_GT(best["time_us"], 0);
  EXPECT_GT(count("trials WHERE calls_per_sample > 1"), 0);
}

TEST_F(Pitfall, SamplingOfANoisyKernelEndsAndSaysThatItDidNotSettle) {
  write_modes(std::string{kSpin} +
                  "static unsigned state = 1; if (i == 0) spin(6000000 + ((state = state * 1664525U + "
                  "1013904223U) >> 7)); out[i] = in[i] + 0 * MODE;",
              "[0]");
  EXPECT_EQ(sweep()["best"][0]["stop"], "capped");
}

TEST_F(Pitfall, AKernelThatIsFirstLaunchedBehindOneThatHoldsTheStreamDoesNotDeadlock) {
  write(
      R"(__global__ void hold(int* out) { for (const long long start = clock64(); clock64() - start < 100000000;) {} out[0] = 1; }
           __global__ void follow(int* out) { out[1] = out[0] + 1; })",
      R"(sizes = [2]
           launches = [{ kernel = 'hold', grid = 1, block = 1, arguments = ['out'] }, { kernel = 'follow', grid = 1, block = 1, arguments = ['out'] }]
           buffers.out = { role = 'out', type = 'i32' })");
  EXPECT_EQ(sweep()["failed"], 0);
}

TEST_F(Pitfall, TheSearchKeepsToTheFewValidPointsOfALargeSpace) {
  write_modes("out[i] = in[i] + 0 * MODE;", "'range(60000)'", "constraints.rare = 'MODE % 20000 == 0'");
  sweep("--memory device --budget 50");
  EXPECT_THAT(statuses(), ElementsAre("0|ok", "20000|ok", "40000|ok"));
  EXPECT_THAT(refusal("sweep k.toml --set MODE=1,2"),
              HasSubstr("no configuration meets the constraint 'rare'"));
}

TEST_F(Pitfall, WithoutCountersExplainStillAnswersAndNamesTheGap) {
  write_modes("out[i] = in[i] + 0 * MODE;", "[0]");
  sweep("--size 96");
  const Json explained = json("explain k.toml --size 96");
  EXPECT_TRUE(explained["findings"].is_array());
  EXPECT_THAT(explained["unjudged"].dump(), HasSubstr("hardware counters"));
}

}  // namespace
}  // namespace gtune
