// Real interpreters call the fake program through ctypes, which releases their lock as frameworks do.
// GTUNE_TEST_PYTHONS may list further interpreters, with colons between them.
#include "common/text.hpp"
#include "tests/tuner/recording/injected.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;

std::vector<std::string> interpreters() {
  const char* further = std::getenv("GTUNE_TEST_PYTHONS");
  std::vector<std::string> all{"python3"};
  for (const std::string_view path : split_at(further == nullptr ? "" : further, ":")) {
    if (!path.empty()) all.emplace_back(path);
  }
  return all;
}

class InPython : public Injected, public testing::WithParamInterface<std::string> {
 protected:
  /// The script's own text begins on its second line.
  Trace trace_of(const std::string& script, const std::string& name = "train.py") const {
    std::filesystem::create_directories(folder_ / "site-packages/cupy");
    folder_.write("site-packages/cupy/__init__.py",
                  "import ctypes, sys\nplay = ctypes.CDLL(sys.argv[1]).play\n"
                  "def inner(): play(b'launch')\ndef asnumpy(): inner()\n");
    const auto file =
        folder_.write(name, "import cupy, time; from cupy import play; play(b'start')" + script);
    const Profile profile =
        record_program({.command = {GetParam(), file, sibling_program("libfake-library.so")},
                        .environment = {"PYTHONPATH=" + (folder_ / "site-packages").string()}});
    EXPECT_EQ(profile.ending.exit_status, 0);
    return profile.trace;
  }

  static std::vector<std::string> launch_sites(const Trace& trace) {
    std::vector<std::string> sites;
    for (const TraceEvent& call : events_of(trace, Activity::kApiCall, "cudaLaunchKernel"))
      sites.push_back(trace.sites.at(call.site).function);
    return sites;
  }

 private:
  ScratchFolder folder_;
};

TEST_P(InPython, EveryCallHasTheInnermostLineOfTheUsersCode) {
  const Trace trace = trace_of(R"(
def step(i):
    play(b'launch')
    if i == 900:
        cupy.asnumpy()
def steps():
    for i in range(1000):
        yield step(i)
list(steps())
)" + std::string(300, '\n') + "play(\n  b'launch')\n");
  EXPECT_THAT(launch_sites(trace),
              AllOf(Contains("step at train.py:3").Times(1000), Contains("step at train.py:5").Times(1),
                    Contains("<module> at train.py:310").Times(1)));
  const auto site = std::ranges::find(trace.sites, "step at train.py:5", &CallSite::function);
  ASSERT_NE(site, trace.sites.end());
  EXPECT_EQ(site->framework, Framework::kCupy);
  EXPECT_EQ(site->framework_operator, "cupy.asnumpy");
  EXPECT_TRUE(std::filesystem::exists(site->source.file));
}

TEST_P(InPython, NamesKeepTheirLetters) {
  for (const std::string name : {"größe", "训练", "run🙂"}) {
    EXPECT_THAT(launch_sites(trace_of("\ndef étape(): play(b'launch')\nétape()\n", name + ".py")),
                ElementsAre("étape at " + name + ".py:2"));
  }
}

TEST_P(InPython, AFrameworksOwnThreadWorksForTheLineThatWaits) {
  EXPECT_THAT(
      launch_sites(trace_of(R"(
for _ in range(2):
    play(b'launch')
    play(b'launch-in-thread')
    play(b'launch')
    play(b'launch-in-thread')
)")),
      AllOf(Contains("<module> at train.py:4").Times(2), Contains("<module> at train.py:6").Times(2)));
}

TEST_P(InPython, TheScriptIsSampledWhileItMakesNoCalls) {
  const Trace trace = trace_of("\nplay(b'launch')\ntime.sleep(0.5)\n");
  std::vector<int> lines;
  for (const TraceEvent& sample : events_of(trace, Activity::kOverhead, std::string{kPythonSample}))
    lines.push_back(trace.sites.at(sample.site).source.line);
  EXPECT_THAT(lines, AllOf(Contains(3).Times(Ge(3)), Each(testing::Le(3))));
}

TEST_P(InPython, TheLinesOfADatasetBelongToTheDataLoader) {
  const Trace trace = trace_of(R"(
exec(compile('def fetch(item): item()', '/site-packages/torch/utils/data/fetch.py', 'exec'))
def item(): play(b'launch')
fetch(item)
item()
)");
  std::vector<std::string> operators;
  for (const TraceEvent& call : events_of(trace, Activity::kApiCall, "cudaLaunchKernel"))
    operators.push_back(trace.sites.at(call.site).framework_operator);
  EXPECT_THAT(operators, ElementsAre(kDataLoader, ""));
}

TEST_P(InPython, ThreadsThatComeAndGoAreSafeToSample) {
  const Trace trace = trace_of(R"(
import threading
def deep(n):
    return deep(n - 1) if n else (play(b'launch'), time.sleep(0.001))
for _ in range(100):
    thread = threading.Thread(target=deep, args=(400,))
    thread.start()
    thread.join()
)");
  EXPECT_THAT(launch_sites(trace), Contains("deep at train.py:4").Times(100));
}

INSTANTIATE_TEST_SUITE_P(Each, InPython, testing::ValuesIn(interpreters()));

}  // namespace
}  // namespace gtune
