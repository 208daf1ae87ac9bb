#include "common/tool.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "common/arguments.hpp"

namespace gtune {

ToolResult run_tool(const std::vector<std::string>& words, const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error{errno, std::generic_category(), "creating a pipe"};
  const std::vector<std::string> environment = environment_with({"TMPDIR=."});

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0].c_str(), &actions, nullptr, c_strings(words).data(),
                                 folder.empty() ? environ : c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  ToolResult result{false, error == 0 ? "" : words[0] + ": " + std::strerror(error)};
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], piece.data(), piece.size()))) > 0;)
    result.output.append(piece.data(), static_cast<std::size_t>(count));
  close(ends[0]);
  result.output.erase(result.output.find_last_not_of('\n') + 1);
  int status = 0;
  result.succeeded = error == 0 && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0;
  return result;
}

void lead_process_group() {
  if (setpgid(0, 0) != 0) return;
  // Outside the terminal's group, a message would otherwise stop it.
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGHUP, [](int /*signal*/) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGHUP);
}

}  // namespace gtune
