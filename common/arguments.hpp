// What a program is started with.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// They point into `texts`.
inline std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// This process's, with these NAME=VALUE in place of its own.
inline std::vector<std::string> environment_with(const std::vector<std::string>& added) {
  std::vector<std::string> variables = added;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    const auto replaces = [&](const std::string& other) { return !name.empty() && other.starts_with(name); };
    if (std::ranges::none_of(added, replaces)) variables.emplace_back(variable);
  }
  return variables;
}

}  // namespace gtune
