// Tunes an unmodified program: it finds what can be changed, searches, and confirms the best as a patch.
#pragma once

#include "tuner/frontends/program/first_look.hpp"
#include "tuner/frontends/program/patch_report.hpp"

namespace gtune::program {

constexpr std::int64_t kDefaultBudget = 52;

struct TuneRequest {
  std::string command_line;  ///< gtune's own.
  Recipe recipe;
  std::vector<std::filesystem::path> folders;  ///< Those of the project.
  std::map<std::string, std::vector<std::string>> own_values;
  std::int64_t budget = kDefaultBudget;  ///< The most versions that the search builds and runs.
  std::size_t jobs = 1;
  bool is_fresh = false;
  bool reads_counters = true;
};

struct TuneReport {
  FirstLook first_look;
  RunId run{};
  std::string family;
  DeviceInfo gpu;
  std::int64_t trials = 0;
  std::int64_t failed = 0;
  std::int64_t reused = 0;
  std::optional<Patch> patch;
  std::string why_no_patch;
  std::optional<FastMath> fast_math;
  std::vector<std::string> notes;  ///< What was not tried or not kept, and why.
};

struct TuneListener {
  Progress& progress;
  Notify notify;
  std::function<void(const FirstLook&)> on_first_look;
};

/// The name of the program, or of the script that an interpreter is given.
std::string program_name(const CommandLine& command);

/// Throws InputError, NoDeviceError or Interrupted.
TuneReport tune_program(const TuneRequest& request, const Devices& devices, Store& store,
                        const TuneListener& listener);

}  // namespace gtune::program
