#include "tests/tuner/support/user.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "common/child.hpp"
#include "common/shell.hpp"

namespace gtune {
namespace {

constexpr std::chrono::milliseconds kPollPeriod{5};
constexpr int kBusyTimeoutMs = 60'000;

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Transcript& transcript) {
  return stream << "$ " << transcript.command << "\nexit " << transcript.status << "\nstderr:\n"
                << transcript.err << "stdout:\n"
                << transcript.out.substr(0, 4000);
}

RunningCommand::RunningCommand(std::string command, std::filesystem::path folder)
    : command_{std::move(command)}, folder_{std::move(folder)} {
  // Orphans then become this process's children, and can be waited for.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::string script =
      fmt::format("cd {} && exec >.out 2>.err </dev/null && exec {}", shell_quoted(folder_), command_);
  pid_ = fork();
  if (pid_ < 0) throw std::system_error{errno, std::generic_category(), "starting a shell"};
  if (pid_ == 0) {
    setpgid(0, 0);
    execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
    _exit(127);
  }
  setpgid(pid_, pid_);
}

RunningCommand::~RunningCommand() {
  if (waitpid(-pid_, nullptr, WNOHANG) >= 0) kill(-pid_, SIGKILL);
  while (waitpid(-pid_, nullptr, 0) > 0) continue;
}

bool RunningCommand::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::int64_t RunningCommand::resident_bytes() const {
  std::ifstream children{fmt::format("/proc/{0}/task/{0}/children", pid_)};
  std::int64_t pages = 0;
  pid_t pid = pid_;
  do {
    std::int64_t size = 0;
    std::int64_t resident = 0;
    std::ifstream{fmt::format("/proc/{}/statm", pid)} >> size >> resident;
    pages += resident;
  } while (children >> pid);
  return pages * sysconf(_SC_PAGESIZE);
}

void RunningCommand::press_ctrl_c() const { kill(-pid_, SIGINT); }
void RunningCommand::kill_9() const { kill(pid_, SIGKILL); }

Transcript RunningCommand::wait() {
  int status = 0;
  waitpid(pid_, &status, 0);
  return {command_, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          content_of(folder_ / ".out"), content_of(folder_ / ".err")};
}

bool RunningCommand::leaves_orphans() const {
  const auto deadline = Clock::now() + std::chrono::seconds{30};
  while (waitpid(-pid_, nullptr, WNOHANG) >= 0) {
    if (Clock::now() > deadline) return true;
    std::this_thread::sleep_for(kPollPeriod);
  }
  return false;
}

User::User(const std::string& program, const std::string& environment)
    : prefix_{fmt::format("env GTUNE_DB=results.db GTUNE_CACHE=cache GTUNE_SHARE_CARD=1 {} {} ", environment,
                          shell_quoted(sibling_program(program)))} {}

RunningCommand User::start(const std::string& arguments) const {
  return {prefix_ + arguments, folder_.path()};
}

Transcript User::run(const std::string& arguments) const { return start(arguments).wait(); }

Json User::json(const std::string& arguments) const {
  const Transcript transcript = run(arguments + " --json");
  if (transcript.status != 0) throw std::runtime_error{testing::PrintToString(transcript)};
  return Json::parse(transcript.out);
}

Rows User::query(const std::string& sql) const {
  // For writing, since a killed sweep can leave a journal to roll back.
  const SQLite::Database connection{database().string(), SQLite::OPEN_READWRITE, kBusyTimeoutMs};
  SQLite::Statement statement{connection, sql};
  Rows rows;
  while (statement.executeStep()) {
    std::string& row = rows.emplace_back();
    for (int i = 0; i < statement.getColumnCount(); ++i)
      row += (i == 0 ? "" : "|") + statement.getColumn(i).getString();
  }
  return rows;
}

std::int64_t User::count(const std::string& sql) const {
  return std::stoll(query("SELECT count(*) FROM " + sql).at(0));
}

void User::await_trials(const RunningCommand& sweep, std::int64_t trials) const {
  const auto has_enough = [&] {
    return std::filesystem::exists(database()) && count("sqlite_master WHERE name = 'trials'") > 0 &&
           count("trials") >= trials;
  };
  while (!sweep.has_ended() && !has_enough()) std::this_thread::sleep_for(kPollPeriod);
}

}  // namespace gtune
