// A forked child inherits its parent's memory, but neither its threads nor a usable CUDA context.
#pragma once

#include <pthread.h>

namespace gtune::runtime {

/// Remembers the process that created this object. Unlike getpid, the check needs no system call.
class OwningProcess {
 public:
  [[nodiscard]] bool is_current() const { return generation_ == generation(); }

 private:
  /// A forked child's generation is one higher than its parent's.
  static unsigned generation() {
    static unsigned forks = 0;
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
    return forks;
  }

  unsigned generation_ = generation();
};

}  // namespace gtune::runtime
