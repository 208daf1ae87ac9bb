#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/shell.hpp"

namespace gtune {

/// The command line as it was typed. Each command interprets, and checks, the flags that it has.
struct Flags {
  using Text = std::optional<std::string>;
  using List = std::vector<std::string>;

  std::string command;  ///< Such as "sweep".
  std::string line;     ///< All of it, quoted for a shell.
  Text family;
  Text db;
  List earlier_dbs;  ///< `export` takes several, of which `db` is the last.
  bool example = false;
  bool json = false;

  Text gpu;
  bool cpu = false;
  List sizes;
  List precisions;
  List batches;
  List memory;
  List sets;
  Text input;
  Text axes;
  Text objective;
  Text max_error;
  Text max_latency;
  Text max_memory;
  Text strategy;
  Text budget;
  Text seed;
  Text cache;
  bool keep_outdated = false;
  Text shard;
  Text timeout;
  Text compile_timeout;
  bool fresh = false;
  bool dry_run = false;
  Text arch;
  bool no_counters = false;

  Text second_input;
  Text output;
  Text format;

  Text top;
  bool all = false;

  Text subject;  ///< Of `explain`, `view` and `report`: a family or a run.
  Text trial;
  bool baseline = false;

  List files;  ///< To import.
  Text device_name;
  Text kernel;
  List includes;
  List macros;
  Text compile_commands;

  List compared;
  Text against;
  Text fail_over;

  Text page;
  Text screenshot;
  Text window;
  Text theme;

  List program;  ///< With its arguments.
  Text skip;
  Text duration;
  Text trace;
  bool counters = false;
  bool serial = false;
};

/// Absent when help or the version was asked for, and printed. Throws InputError.
std::optional<Flags> parse_flags(int argc, const char* const* argv);

}  // namespace gtune
