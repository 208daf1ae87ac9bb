#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kernels/runtime/backend.hpp"
#include "kernels/source_tree.hpp"
#include "tuner/compile/compiler.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// A configuration's kernels, compiled.
struct Build {
  Status status = Status::kOk;
  std::string log;
  Code code;
  std::vector<KernelReport> reports;
};

/// Gets the kernels of one source tree compiled for one architecture.
class KernelBuilder {
 public:
  using Kernels = std::vector<runtime::Kernel>;

  KernelBuilder(Compiler& compiler, const SourceTree& sources, int architecture)
      : compiler_{compiler}, sources_{sources}, architecture_{architecture} {}

  /// Covers the kernel's text and all that it includes, the architecture, the compiler and its options.
  const std::string& key(const runtime::Kernel& kernel);

  void request(const Kernels& kernels);
  /// They must have been requested.
  bool ready(const Kernels& kernels);
  /// Requests and waits.
  Build build(const Kernels& kernels);
  /// For kernels that are expected to compile: throws with the log otherwise.
  Code code(const Kernels& kernels);

 private:
  const std::string& text(const std::string& file);

  Compiler& compiler_;
  const SourceTree& sources_;
  int architecture_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, std::string> keys_;
};

}  // namespace gtune
