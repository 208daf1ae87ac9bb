// Runs gtune as a user would: from a shell, in a folder of their own.
#pragma once

#include <sys/types.h>

#include <ostream>
#include <string>
#include <vector>

#include "db/records/json_support.hpp"
#include "tests/db/scratch.hpp"

namespace gtune {

/// What a finished command left on the terminal.
struct Transcript {
  std::string command;
  int status = 0;  ///< As a shell gives it: 128 + N after signal N.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Transcript& transcript);

/// A command under way, in a process group of its own with all that it starts.
class RunningCommand {
 public:
  RunningCommand(std::string command, std::filesystem::path folder);
  RunningCommand(const RunningCommand&) = delete;
  RunningCommand& operator=(const RunningCommand&) = delete;
  ~RunningCommand();

  [[nodiscard]] bool has_ended() const;
  /// Of gtune and its helpers together.
  [[nodiscard]] std::int64_t resident_bytes() const;
  /// As the terminal does: to the whole group.
  void press_ctrl_c() const;
  /// Only gtune itself, which leaves its helpers to notice.
  void kill_9() const;
  Transcript wait();
  /// After `wait`: whether any of its helpers fails to end by itself.
  [[nodiscard]] bool leaves_orphans() const;

 private:
  std::string command_;
  std::filesystem::path folder_;
  pid_t pid_ = 0;
};

/// Each row is its columns joined by '|', as the sqlite3 shell prints it.
using Rows = std::vector<std::string>;

/// Has a private folder, with the database `results.db` and a compile cache in it.
class User {
 public:
  /// `program` lies beside the running test. `environment` is "NAME=value ...".
  User(const std::string& program, const std::string& environment);

  /// `arguments` go through the shell.
  [[nodiscard]] RunningCommand start(const std::string& arguments) const;
  Transcript run(const std::string& arguments) const;
  /// Adds --json. Throws the transcript unless the command succeeds.
  Json json(const std::string& arguments) const;

  [[nodiscard]] Rows query(const std::string& sql) const;
  [[nodiscard]] std::int64_t count(const std::string& sql) const;
  /// Returns when a sweep has stored this many trials, or has ended.
  void await_trials(const RunningCommand& sweep, std::int64_t trials) const;

  [[nodiscard]] const ScratchFolder& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path database() const { return folder_ / "results.db"; }

 private:
  ScratchFolder folder_;
  std::string prefix_;
};

}  // namespace gtune
