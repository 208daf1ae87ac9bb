// Words in the reasons for failures by which the tuner tells them apart.
#pragma once

namespace gtune::reason {

inline constexpr const char* kOutOfMemory = "out of memory";  ///< As CUDA says it too.
inline constexpr const char* kNotInstalled = "is not installed";
inline constexpr const char* kDied = "died: ";  ///< Child::stop's words follow.
inline constexpr const char* kCountingFailed = "counting failed: ";
inline constexpr const char* kUnknownArchitecture = " cannot compile for sm_";

}  // namespace gtune::reason
