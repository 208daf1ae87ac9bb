#include "common/tool.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "common/spawn.hpp"

namespace gtune {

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
