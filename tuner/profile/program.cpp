#include "tuner/profile/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <string_view>
#include <system_error>
#include <utility>

#include "common/arguments.hpp"
#include "common/errors.hpp"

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

class Spawner {
 public:
  explicit Spawner(const sigset_t& blocked) {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setsigmask(&attributes_, &blocked);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK);
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  void discard(int descriptor) {
    posix_spawn_file_actions_addopen(&actions_, descriptor, "/dev/null", O_RDWR, 0);
  }
  /// Undoes what a shell has set to be ignored.
  void reset_signals() {
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes_, &all);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  void read_from(int descriptor) { posix_spawn_file_actions_adddup2(&actions_, descriptor, STDIN_FILENO); }

  /// Returns an error number, or 0.
  int start(pid_t& pid, const std::vector<std::string>& command,
            const std::vector<std::string>& added) const {
    return posix_spawnp(&pid, command.front().c_str(), &actions_, &attributes_, c_strings(command).data(),
                        c_strings(environment_with(added)).data());
  }

 private:
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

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
  void start() {
    Spawner spawner{signal_set({SIGQUIT})};  // It would leave a core file.
    spawner.reset_signals();
    spawner.read_from(pipe_[0]);
    spawner.discard(STDOUT_FILENO);
    spawner.discard(STDERR_FILENO);
    if (spawner.start(pid_, {"cat"}, {}) != 0) pid_ = 0;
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
  Spawner spawner{blocked};
  const std::optional<off_t> input = start_of_input();
  if (run.quiet) {
    if (!input || lseek(STDIN_FILENO, *input, SEEK_SET) < 0) spawner.discard(STDIN_FILENO);
    spawner.discard(STDOUT_FILENO);
    spawner.discard(STDERR_FILENO);
  }
  pid_t pid = 0;
  const int error = spawner.start(pid, run.command, run.environment);
  if (error == 0) return pid;
  const std::string& name = run.command.front();
  const bool lies_here =
      error == ENOENT && name.find('/') == std::string::npos && access(name.c_str(), X_OK) == 0;
  throw InputError{"cannot run '" + name + "': " + std::strerror(error) +
                   (lies_here ? "; for the one in this folder, write ./" + name : "")};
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
  if (WIFSIGNALED(status)) return {.exit_status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.exit_status = WEXITSTATUS(status)};
}

}  // namespace gtune
