#include <unistd.h>

#include <cstring>

#include "common/arguments.hpp"
#include "common/child.hpp"
#include "tuner/cli/commands.hpp"

namespace gtune {

Exit run_viewer(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  std::vector<std::string> words{sibling_program("gtune-view"), "--db=" + invocation.database().string()};
  for (const auto& [flag, value] : {std::pair{"--page=", flags.page},
                                    {"--screenshot=", flags.screenshot},
                                    {"--window=", flags.window},
                                    {"--theme=", flags.theme},
                                    {"--report=", flags.output},
                                    {"--subject=", flags.subject}}) {
    if (value) words.push_back(flag + *value);
  }
  if (flags.json) words.emplace_back("--json=1");
  execv(words.front().c_str(), c_strings(words).data());
  if (errno != ENOENT)
    throw std::runtime_error{"gtune-view cannot be started: " + std::string{std::strerror(errno)}};
  throw std::runtime_error{"`gtune " + flags.command +
                           "` needs gtune-view, which is not built. `scripts/run " + flags.command +
                           "` installs Qt 6 and QCustomPlot, and builds it"};
}

}  // namespace gtune
