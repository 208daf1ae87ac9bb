#include "common/child.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

#include "common/spawn.hpp"

namespace gtune {
namespace {

constexpr int kChannelDescriptor = 3;
/// A process that is stuck inside the driver cannot be reaped, and must not block the sweep.
constexpr Seconds kReapTimeout{20};

}  // namespace

Child::Child(const Command& command) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error{errno, std::generic_category(), "creating a socket"};
  }
  channel_ = std::make_unique<Channel>(ends[0]);
  const Channel childs_end{ends[1]};

  std::vector<std::string> words{command.program.string()};
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  // What a kernel prints must not end up among the results.
  pid_ = spawn({.command = words,
                .defaults = command.defaults,
                .redirections = {{kChannelDescriptor, ends[1]}, {STDOUT_FILENO, STDERR_FILENO}}});
}

Child::~Child() { stop(); }

Child::Ending Child::stop() {
  const pid_t pid = std::exchange(pid_, 0);
  if (pid == 0) return {"already stopped"};
  // Also kills the processes that the child started, if the child leads a process group.
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
  int status = 0;
  for (const auto start = Clock::now(); waitpid(pid, &status, WNOHANG) == 0;) {
    if (Clock::now() - start > kReapTimeout) return {"stuck in the driver"};
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  if (WIFEXITED(status)) return {"exit status " + std::to_string(WEXITSTATUS(status))};
  return {"signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) + ")",
          WTERMSIG(status)};
}

std::unique_ptr<Channel> channel_to_parent() {
  struct stat file {};
  if (fstat(kChannelDescriptor, &file) != 0 || !S_ISSOCK(file.st_mode)) {
    std::fputs("This program is started by gtune, and is of no use alone.\n", stderr);
    std::exit(2);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C reaches the whole process group. If it ended this process, the trial would look like a crash.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  return std::make_unique<Channel>(kChannelDescriptor);
}

std::filesystem::path sibling_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

std::filesystem::path injected_library(const std::string& name) {
  return sibling_program("../lib/gtune/" + name).lexically_normal();
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace gtune
