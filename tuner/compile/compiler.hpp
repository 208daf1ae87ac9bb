#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "db/records/trial.hpp"
#include "tuner/compile/module_facts.hpp"

namespace gtune {

/// Kernels to compile into one module.
struct Source {
  std::string text;
  std::vector<std::string> kernels;  ///< As C++ names them, as are the symbols.
  int architecture = 0;              ///< 90 for sm_90.
  std::vector<std::string> symbols;
  std::vector<std::string> options;
  std::vector<std::string> includes;  ///< With any, the toolkit's headers can be included too.
  std::string nvcc;                   ///< The program, unless NVRTC is to compile.
  std::string dependencies;           ///< What else the code depends on, such as a hash of the headers.

  /// Only a user's source has include folders.
  [[nodiscard]] bool is_users() const { return !includes.empty(); }
};

struct Compiled {
  Status status = Status::kOk;
  std::string log;                             ///< Why it failed.
  std::map<std::string, std::string> mangled;  ///< The module's names for the kernels and symbols.
  std::string cubin;
  std::vector<KernelReport> reports;
  ModuleFacts facts;                 ///< Empty unless the source is a user's.
  std::vector<std::string> headers;  ///< The user's that the compiler read, also if it then failed.
  std::string headers_hash;          ///< Of those files as it read them.
  FailureCause cause = FailureCause::kOther;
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
