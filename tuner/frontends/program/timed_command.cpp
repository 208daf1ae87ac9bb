#include "tuner/frontends/program/timed_command.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <regex>
#include <thread>

#include "common/files.hpp"
#include "common/interrupt.hpp"
#include "common/text.hpp"
#include "tuner/profile/program.hpp"

namespace gtune::program {
namespace {

class LogFile {
 public:
  explicit LogFile(const std::filesystem::path& path)
      : descriptor_{open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)} {
    if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "creating " + path.string()};
  }
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace

std::string CommandResult::ending_text() const {
  if (is_timed_out) return fmt::format("did not end within {:.0f} s", wall_s);
  if (ending.signal != 0)
    return fmt::format("was ended by signal {} ({})", ending.signal, strsignal(ending.signal));
  constexpr std::size_t kMostLetters = 300;
  const std::string both = output + "\n" + errors;
  std::string cause;
  for (const std::string_view line : split_at(both, "\r\n")) {
    cause = line.substr(0, kMostLetters);
    static const std::regex kCause{R"(\b(error|fatal)\s*:)"};
    if (std::regex_search(cause, kCause)) break;
  }
  return fmt::format("exited with status {}{}{}", ending.exit_status, cause.empty() ? "" : ": ", cause);
}

CommandResult run_command(Spawn request, const std::filesystem::path& logs, std::optional<Seconds> limit) {
  throw_if_interrupted();
  const LogFile output{logs / "output"};
  const LogFile errors{logs / "errors"};
  request.redirections = {
      {STDIN_FILENO}, {STDOUT_FILENO, output.descriptor()}, {STDERR_FILENO, errors.descriptor()}};
  request.closes_other_descriptors = true;
  request.leads_process_group = true;
  CommandResult result;
  const auto start = Clock::now();
  const pid_t pid = spawn(request);
  int status = 0;
  rusage usage{};
  while (wait4(pid, &status, WNOHANG, &usage) == 0) {
    result.is_timed_out = limit && Clock::now() - start > *limit;
    if (result.is_timed_out || was_interrupted) kill(-pid, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  result.wall_s = seconds_since(start);
  kill(-pid, SIGKILL);
  throw_if_interrupted();
  result.ending = ending_of(status);
  result.memory_bytes = usage.ru_maxrss * 1024;
  result.output = read_or_empty(logs / "output");
  result.errors = read_or_empty(logs / "errors");
  return result;
}

}  // namespace gtune::program
