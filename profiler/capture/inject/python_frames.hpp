// Reads the call stack of a Python thread from the interpreter's memory. Frameworks call CUDA without the
// interpreter's lock, and taking it there could deadlock, so the interpreter's own functions are of no use.
#pragma once

#include <cstdint>
#include <optional>

#include "profiler/capture/spool/spool.hpp"

namespace gtune {

/// The address of a PyThreadState.
enum class PythonThread : std::uintptr_t {};

class PythonFrames {
 public:
  /// Absent unless this process is CPython 3.10 to 3.14, with its lock.
  static std::optional<PythonFrames> find();

  /// Absent unless the calling thread runs Python code.
  [[nodiscard]] std::optional<PythonThread> this_thread() const;

  /// Differs for each position in the program. It is quick, and only for the calling thread.
  [[nodiscard]] std::uint64_t position_of_own(PythonThread thread) const;
  [[nodiscard]] PythonCall call_of_own(PythonThread thread) const;

  /// These two read through the system, since the thread may move on or end meanwhile.
  [[nodiscard]] std::uint64_t frame_of_other(PythonThread thread) const;
  [[nodiscard]] PythonCall call_of_other(PythonThread thread) const;

  struct Layout;

 private:
  PythonFrames() = default;

  const Layout* layout_ = nullptr;
  void* (*thread_state_)() = nullptr;
  int (*is_finalizing_)() = nullptr;
  std::uintptr_t code_type_ = 0;
};

}  // namespace gtune
