#include "common/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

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
                                              (request.resets_signals ? POSIX_SPAWN_SETSIGDEF : 0)));

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, program.c_str(), &actions, &attributes,
                                 c_strings(request.command).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error{error, std::generic_category(), "starting " + program};
  return pid;
}

}  // namespace gtune
