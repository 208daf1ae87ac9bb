#include "common/child.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

namespace gtune {
namespace {

std::vector<std::string> environment_of(const Spawn& request) {
  std::vector<std::string> variables = request.environment;
  const auto add_unless_set = [&](std::string_view variable, std::size_t stronger) {
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    const auto has_name = [&](const std::string& other) { return !name.empty() && other.starts_with(name); };
    if (std::none_of(variables.begin(), variables.begin() + static_cast<std::ptrdiff_t>(stronger), has_name))
      variables.emplace_back(variable);
  };
  for (char** entry = environ; *entry != nullptr; ++entry) add_unless_set(*entry, request.environment.size());
  for (const std::string& variable : request.defaults) add_unless_set(variable, variables.size());
  return variables;
}

constexpr int kChannelDescriptor = 3;
/// A process that is stuck inside the driver cannot be reaped, and must not block the sweep.
constexpr Seconds kReapTimeout{20};

}  // namespace

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const Spawn& request) {
  const std::string& program = request.command.at(0);
  const std::vector<std::string> environment = environment_of(request);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [descriptor, from] : request.redirections) {
    if (from) {
      posix_spawn_file_actions_adddup2(&actions, *from, descriptor);
    } else {
      posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    }
  }
  if (request.closes_other_descriptors) posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!request.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, request.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  if (request.blocked_signals) posix_spawnattr_setsigmask(&attributes, &*request.blocked_signals);
  posix_spawnattr_setflags(&attributes,
                           static_cast<short>((request.blocked_signals ? POSIX_SPAWN_SETSIGMASK : 0) |
                                              (request.resets_signals ? POSIX_SPAWN_SETSIGDEF : 0) |
                                              (request.leads_process_group ? POSIX_SPAWN_SETPGROUP : 0)));

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, program.c_str(), &actions, &attributes,
                                 c_strings(request.command).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error{error, std::generic_category(), "starting " + program};
  return pid;
}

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
  std::filesystem::path library = sibling_program("../lib/gtune/" + name).lexically_normal();
  if (!std::filesystem::exists(library))
    throw std::runtime_error{library.string() + " is missing; build gtune again"};
  return library;
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ToolResult run_tool(const std::vector<std::string>& words, const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error{errno, std::generic_category(), "creating a pipe"};
  ToolResult result;
  pid_t pid = 0;
  try {
    pid = spawn(
        {.command = words,
         .environment = folder.empty() ? std::vector<std::string>{} : std::vector<std::string>{"TMPDIR=."},
         .redirections = {{STDOUT_FILENO, ends[1]}, {STDERR_FILENO, ends[1]}},
         .closes_other_descriptors = true,
         .folder = folder});
  } catch (const std::system_error& error) {
    result.output = words[0] + ": " + error.code().message();
  }
  close(ends[1]);

  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], piece.data(), piece.size()))) > 0;)
    result.output.append(piece.data(), static_cast<std::size_t>(count));
  close(ends[0]);
  result.output.erase(result.output.find_last_not_of('\n') + 1);
  int status = 0;
  result.succeeded = pid != 0 && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0;
  return result;
}

void lead_process_group() {
  if (setpgid(0, 0) != 0) return;
  // Outside the terminal's process group, printing a message would otherwise stop this process.
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGHUP, [](int /*signal*/) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGHUP);
}

}  // namespace gtune
