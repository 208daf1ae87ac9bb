// The viewer on emulated results of the sizes that it must handle. It needs no GPU and no display.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QLoggingCategory>
#include <QTemporaryDir>
#include <QTest>

#include "common/child.hpp"
#include "tests/viewer/emulated.hpp"
#include "viewer/window/main_window.hpp"

namespace gtune::viewer {
namespace {

constexpr int kTrials = 100'000;
constexpr int kRecords = 1'000'000;

std::filesystem::path database() {
  static const QTemporaryDir folder;
  return folder.filePath("emulated.db").toStdString();
}

/// Returns the child's peak memory in MB.
double wait_for(pid_t child) {
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0) throw std::runtime_error{"a child failed"};
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

/// In a child, since a program that is started inherits its parent's peak memory.
void store_results() {
  const std::filesystem::path file = database();
  if (const pid_t child = fork(); child != 0) return static_cast<void>(wait_for(child));
  {
    // A commit for each trial would take minutes on a disk.
    const QTemporaryDir in_memory{"/dev/shm/gtune"};
    const std::filesystem::path made = in_memory.filePath("emulated.db").toStdString();
    std::optional store = Store::open_for_writing(made);
    store->save_peaks(emulated_gpu(),
                      {{"memory_gbps", 3000}, {"l2_gbps", 7000}, {"multiply_add_f32_gops", 30'000}});
    store_sweep(*store, emulated_space(kTrials));
    store->save_profile(emulated_run(""), emulated_profile(kRecords), {});
    store.reset();
    std::filesystem::copy_file(made, file);
  }
  _exit(0);
}

/// The whole of `gtune view --screenshot`, from its start to the saved picture.
void first_page(benchmark::State& state, const char* run, Page page) {
  std::vector<std::string> words{sibling_program("gtune").string(),
                                 "view",
                                 run,
                                 "--db",
                                 database(),
                                 "--page",
                                 std::string{name(page)},
                                 "--screenshot",
                                 database().string() + ".png"};
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  for ([[maybe_unused]] auto round : state) {
    pid_t child = 0;
    if (posix_spawn(&child, arguments.front(), &quiet, nullptr, arguments.data(), environ) != 0)
      throw std::runtime_error{"gtune did not start"};
    state.counters["peak_MB"] = wait_for(child);
  }
  posix_spawn_file_actions_destroy(&quiet);
}

/// The longest time for which the window's thread was busy.
double settle_ms(const MainWindow& window) {
  double longest_ms = 0;
  for (int rounds_left = 8; rounds_left > 0; rounds_left -= window.is_loading() ? 0 : 1) {
    QElapsedTimer timer;
    timer.start();
    QApplication::processEvents();
    longest_ms = std::max(longest_ms, static_cast<double>(timer.nsecsElapsed()) / 1e6);
    QTest::qSleep(1);
  }
  return longest_ms;
}

Opening opening_on(std::int64_t run, Page page, Picks picks = {}) {
  return {database(), {.run = RunId{run}, .picks = std::move(picks)}, page, Shade::kLight, QSize{1920, 1080}};
}

void turn_pages(benchmark::State& state) {
  MainWindow window{opening_on(1, Page::kSummary), nullptr};
  window.show();
  settle_ms(window);
  auto* tabs = window.findChild<QTabWidget*>();
  double longest_ms = 0;
  for ([[maybe_unused]] auto round : state) {
    tabs->setCurrentIndex((tabs->currentIndex() + 1) % tabs->count());
    longest_ms = std::max(longest_ms, settle_ms(window));
  }
  state.counters["longest_stall_ms"] = longest_ms;
}

/// Each round is one frame: a key, the plot's redrawing and the window's.
void pan_timeline(benchmark::State& state) {
  MainWindow window{opening_on(2, Page::kTimeline, {{"Show", "the whole program"}}), nullptr};
  window.show();
  settle_ms(window);
  ChartView* chart = nullptr;
  for (QWidget* child : window.findChildren<QWidget*>()) {
    if (auto* found = dynamic_cast<ChartView*>(child)) chart = found;
  }
  for (std::int64_t i = 0; i < state.range(0); ++i) QTest::keyClick(&chart->canvas(), Qt::Key_Plus);
  int frame = 0;
  for ([[maybe_unused]] auto round : state) {
    QTest::keyClick(&chart->canvas(), frame++ % 4 < 2 ? Qt::Key_Right : Qt::Key_Left);
    QApplication::processEvents();
    chart->canvas().repaint();
  }
  state.counters["records_in_view"] =
      kRecords * (chart->x_view().high - chart->x_view().low) / chart->chart().x.range.value().high;
  state.counters["frames"] = {static_cast<double>(state.iterations()), benchmark::Counter::kIsRate};
}

}  // namespace
}  // namespace gtune::viewer

int main(int argc, char** argv) {
  using namespace gtune;
  using namespace gtune::viewer;
  benchmark::Initialize(&argc, argv);
  store_results();
  qputenv("QT_QPA_PLATFORM", "offscreen");
  QLoggingCategory::setFilterRules("default.warning=false");
  const QApplication application{argc, argv};
  const auto add = [](const std::string& title, auto... arguments) {
    return benchmark::RegisterBenchmark(title.c_str(), arguments...)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  };
  for (const Page page : every<Page>())
    add("100000_trials/open_on_" + std::string{name(page)}, first_page, "1", page)->Iterations(5);
  add("1000000_records/open_on_timeline", first_page, "2", Page::kTimeline)->Iterations(5);
  add("100000_trials/turn_pages", turn_pages)->Iterations(24);
  add("1000000_records/pan/halvings", pan_timeline)->Arg(0)->Arg(1)->Arg(6)->Arg(9)->Arg(12);
  benchmark::RunSpecifiedBenchmarks();
}
