// Flags as data. Each command declares its own, and only flags.cpp knows the parser.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/shell.hpp"

namespace gtune {

// The values as they were typed. Each command interprets and checks its own.
using FlagText = std::optional<std::string>;
using FlagList = std::vector<std::string>;

struct Flag {
  std::string name;  ///< A name without dashes is a positional argument.
  std::variant<FlagText*, FlagList*, bool*> value;
  std::string placeholder;  ///< Stands for the value in the help text.
  std::string help;
  bool is_required = false;
  int count = 0;  ///< If not 0, a positional list has exactly this many values.
  // These name flags that come earlier in the command's list.
  std::string excludes;
  std::string needs;
};
using Flags = std::vector<Flag>;

inline Flag required(Flag flag) {
  flag.is_required = true;
  return flag;
}

inline Flag excluding(std::string other, Flag flag) {
  flag.excludes = std::move(other);
  return flag;
}

/// How a command uses the results, which decides whether it has --example and may repeat --db.
enum class DatabaseUse : std::uint8_t { kOwn, kOwnOrExample, kSeveralOrExample };

struct Syntax {
  std::string name;
  std::string help;
  DatabaseUse database = DatabaseUse::kOwn;
  Flags flags;
  FlagList* program = nullptr;  ///< If set, the command takes a program and its arguments after "--".
};

/// What every command takes.
struct CommonFlags {
  std::string line;  ///< The whole command line, quoted for a shell.
  FlagList databases;
  bool example = false;
  bool json = false;
};

/// Stores the values, and returns the position of the command that was named. Returns nothing if it has
/// printed the help or the version. Throws InputError.
std::optional<std::size_t> parse_flags(const std::vector<Syntax>& commands, CommonFlags& common, int argc,
                                       const char* const* argv);

}  // namespace gtune
