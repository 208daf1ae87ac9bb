#pragma once

#include <memory>
#include <string>

#include "db/records/trial.hpp"

namespace gtune {

/// One kernel to compile.
struct Source {
  std::string text;
  std::string expression;
  int architecture = 0;  ///< 90 for sm_90.
};

struct Compiled {
  Status status = Status::kOk;
  std::string log;  ///< Why it failed.
  std::string symbol;
  std::string cubin;
  KernelReport report;
};

/// Compiles ahead of the one who asks. A `key` stands for its source and this compiler.
class Compiler {
 public:
  Compiler() = default;
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  virtual ~Compiler() = default;

  /// "NVRTC 13.0"
  virtual std::string name() = 0;
  /// Changes whenever the same source could give other code.
  virtual std::string identity() = 0;

  /// Queues a source, unless its key was queued before.
  virtual void request(const std::string& key, const Source& source) = 0;
  /// Null while it is being compiled.
  virtual std::shared_ptr<const Compiled> result(const std::string& key) = 0;
  /// Waits a moment, or until another result comes.
  virtual void wait() = 0;
  /// Forgets unfinished requests and frees the cores, so that the host's clock can be trusted.
  virtual void rest() = 0;
};

}  // namespace gtune
