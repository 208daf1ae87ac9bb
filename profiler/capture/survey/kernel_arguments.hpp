// Finds which arguments of a program's kernels never vary, and whether their pointers alias.
#pragma once

#include "profiler/capture/launch_calls.hpp"
#include "profiler/capture/survey/downloads.hpp"

namespace gtune {

/// Not thread-safe.
class KernelArguments {
 public:
  /// `downloads` is told of the pinned memory that the launch is given.
  void add(const char* symbol, const LaunchCall& launch, Downloads& downloads);
  /// Call when code is unloaded, because its kernels' handles may then pass to other kernels.
  void forget_handles();
  /// Sets `fixed_arguments` and `has_aliases`.
  void describe(const std::string& symbol, SurveyedKernel& kernel) const;

 private:
  struct Seen {
    CUfunction function = nullptr;
    std::vector<std::size_t> sizes;
    std::vector<std::optional<std::uint64_t>> fixed;
    std::vector<std::uint64_t> latest_words;
    bool has_aliases = false;
  };

  std::map<std::string, Seen, std::less<>> by_symbol_;
};

}  // namespace gtune
