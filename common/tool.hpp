#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gtune {

struct ToolResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error, without the last line end.
};

/// Runs a program from the PATH without a shell, and waits for it. The program's temporary files also go in
/// `folder`.
ToolResult run_tool(const std::vector<std::string>& words, const std::filesystem::path& folder = {});

/// Makes the programs that this helper runs, and their children, end when the helper ends.
void lead_process_group();

}  // namespace gtune
