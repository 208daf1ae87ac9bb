#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gtune {

struct ToolResult {
  bool succeeded = false;
  std::string output;  ///< With its errors, and without the last line end.
};

/// Runs a program from the PATH to its end, with no shell. Its temporary files go in `folder` too.
ToolResult run_tool(const std::vector<std::string>& words, const std::filesystem::path& folder = {});

/// Makes the programs that this helper runs, and theirs, die with it.
void lead_process_group();

}  // namespace gtune
