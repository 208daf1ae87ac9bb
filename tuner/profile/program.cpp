#include "tuner/profile/program.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>

#include "common/child.hpp"
#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "profiler/capture/spool/spool.hpp"

namespace gtune {
namespace {

constexpr timespec kTick{.tv_sec = 0, .tv_nsec = 50'000'000};
constexpr timespec kNoWait{};

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

/// A signal does not say whether it was sent to one process or to its group, where the program has had it
/// already. So an idle `cat` stands in the group, and tells by how it dies.
class GroupWitness {
 public:
  GroupWitness() {
    if (pipe2(pipe_.data(), O_CLOEXEC) == 0) start();
  }
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;
  ~GroupWitness() {
    stop();
    for (const int end : pipe_) close(end);
  }

  bool also_got(int signal) {
    if (pid_ == 0) return false;
    const bool got = stop() == signal;
    start();
    return got;
  }

 private:
  void start() try {
    // SIGQUIT would leave a core file.
    pid_ = spawn({.command = {"cat"},
                  .redirections = {{STDIN_FILENO, pipe_[0]}, {STDOUT_FILENO}, {STDERR_FILENO}},
                  .blocked_signals = signal_set({SIGQUIT}),
                  .resets_signals = true});
  } catch (const std::system_error&) {
    pid_ = 0;
  }

  /// The signal that ended it.
  int stop() {
    if (pid_ == 0) return 0;
    kill(pid_, SIGKILL);
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  std::array<int, 2> pipe_{-1, -1};
  pid_t pid_ = 0;
};

/// Holds back the signals that are meant for the program, and those that say it has ended.
class HeldSignals {
 public:
  HeldSignals() {
    // If it were ignored, as a parent can arrange, the program's status would be thrown away.
    std::signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    while (sigtimedwait(&held_, nullptr, &kNoWait) > 0) continue;
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  [[nodiscard]] const sigset_t& blocked_before() const { return before_; }

  /// Waits for a tick at most.
  [[nodiscard]] std::optional<siginfo_t> next() const {
    siginfo_t signal{};
    return sigtimedwait(&held_, &signal, &kTick) > 0 ? std::optional{signal} : std::nullopt;
  }

 private:
  sigset_t held_ = signal_set({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM});
  sigset_t before_{};
};

/// Where stdin stood before any program read it; absent unless it is a file.
std::optional<off_t> start_of_input() {
  struct stat input {};
  static const bool kIsFile = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
  static const off_t kStart = lseek(STDIN_FILENO, 0, SEEK_CUR);
  return kIsFile ? std::optional{kStart} : std::nullopt;
}

pid_t start_program(const ProgramRun& run, const sigset_t& blocked) {
  if (run.command.empty()) throw InputError{"no program was named"};
  Spawn request{.command = run.command, .environment = run.environment, .blocked_signals = blocked};
  const std::optional<off_t> input = start_of_input();
  if (run.quiet) {
    if (!input || lseek(STDIN_FILENO, *input, SEEK_SET) < 0) request.redirections.push_back({STDIN_FILENO});
    request.redirections.push_back({STDERR_FILENO});
  }
  if (run.quiet || run.hides_output) request.redirections.push_back({STDOUT_FILENO});
  try {
    return spawn(request);
  } catch (const std::system_error& error) {
    const std::string& name = run.command.front();
    const bool lies_here = error.code() == std::errc::no_such_file_or_directory &&
                           name.find('/') == std::string::npos && access(name.c_str(), X_OK) == 0;
    throw InputError{"cannot run '" + name + "': " + error.code().message() +
                     (lies_here ? "; for the one in this folder, write ./" + name : "")};
  }
}

std::filesystem::path folder_of(std::int64_t pid) { return "/proc/" + std::to_string(pid); }

/// A process may end at any moment, and its files are then empty.
bool file_contains(const std::filesystem::path& file, std::string_view text) {
  return read_or_empty(file).find(text) != std::string::npos;
}

}  // namespace

Ending run_program(const ProgramRun& run) {
  const HeldSignals signals;
  GroupWitness witness;
  const pid_t pid = start_program(run, signals.blocked_before());
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(pid, &status, WNOHANG)) != pid;) {
    if (ended < 0)
      throw std::system_error{errno, std::generic_category(), "waiting for " + run.command.front()};
    const std::optional<siginfo_t> signal = signals.next();
    if (!signal) {
      if (run.while_running) run.while_running();
    } else if (signal->si_signo != SIGCHLD && !witness.also_got(signal->si_signo)) {
      const bool from_keyboard =
          signal->si_code == SI_KERNEL && (signal->si_signo == SIGINT || signal->si_signo == SIGQUIT);
      if (!from_keyboard) kill(pid, signal->si_signo);
    }
  }
  return ending_of(status);
}

Ending ending_of(int status) {
  if (WIFSIGNALED(status)) return {.exit_status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.exit_status = WEXITSTATUS(status)};
}

std::string process_name(std::int64_t pid) { return first_line_of(read_or_empty(folder_of(pid) / "comm")); }

void ProcessFamily::look() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return;
  next_look_ = now + std::chrono::milliseconds{200};
  add_children_of(getpid());
}

void ProcessFamily::add_children_of(std::int64_t pid) {
  std::error_code gone;
  for (std::filesystem::directory_iterator thread{folder_of(pid) / "task", gone};
       !gone && thread != end(thread); thread.increment(gone)) {
    std::ifstream children{thread->path() / "children"};
    for (std::int64_t child = 0; children >> child;) {
      pids_.insert(child);
      add_children_of(child);
      const std::filesystem::path folder = folder_of(child);
      if (traced_.contains(child) || untraced_.contains(child) ||
          file_contains(folder / "environ", kSpoolVariable))
        continue;
      // A process that renames itself overwrites the environment that is shown here, and is traced all the
      // same.
      if (file_contains(folder / "maps", "libgtune-inject")) {
        traced_.insert(child);
      } else if (file_contains(folder / "maps", "/libcuda.so")) {
        untraced_.emplace(child, process_name(child));
      }
    }
  }
}

}  // namespace gtune
