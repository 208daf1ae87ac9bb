// Reads the arguments of a CUDA call from the block that CUPTI hands to a callback. A family of calls shares
// one layout, in which the arguments that matter here take a word of 8 bytes each.
#pragma once

#include <cuda.h>
#include <cupti_callbacks.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "profiler/capture/inject/round_trip_checks.hpp"

namespace gtune {

/// Where a function has the arguments that the tracer reads.
struct Signature {
  enum class Kind : std::uint8_t {
    kOther,
    kFlatCopy,
    kPitchedCopy,
    kLaunch,                ///< The driver's launch of a kernel or a graph.
    kLaunchWithConfig,      ///< A driver launch with its stream in a CUlaunchConfig.
    kInstantiateWithFlags,  ///< A driver function.
    kInstantiateWithParams,
    kAddKernelNode,  ///< A driver function.
  };

  [[nodiscard]] bool launches() const { return kind == Kind::kLaunch || kind == Kind::kLaunchWithConfig; }

  /// Absent unless the function is a copy whose buffers are known.
  [[nodiscard]] std::optional<CopyCall> copy(const CUpti_CallbackData& call) const;
  /// The handle as the program gave it; absent if the function takes none.
  [[nodiscard]] std::optional<std::uint64_t> stream(const CUpti_CallbackData& call) const;
  /// Only if it `launches`. The handle names the same stream in any of the driver's functions.
  [[nodiscard]] CUstream launch_stream(const CUpti_CallbackData& call) const;
  /// Only if it has a `kernel_word`.
  [[nodiscard]] void* kernel(const CUpti_CallbackData& call) const;
  /// Only if it has a `kernel_word`. Null if the kernel's arguments come packed in a buffer.
  [[nodiscard]] void** kernel_arguments(const CUpti_CallbackData& call) const;
  /// The kernel that a successful call added to a graph, as a CUfunction or a CUkernel; null if it added
  /// none.
  [[nodiscard]] void* added_kernel(const CUpti_CallbackData& call) const;
  /// Whether the call makes a graph that kernels may launch.
  [[nodiscard]] bool allows_device_launch(const CUpti_CallbackData& call) const;

  Kind kind = Kind::kOther;
  std::optional<std::size_t> stream_word;
  std::optional<std::size_t> kernel_word;
};

/// By a function's name without its suffixes, such as "cudaMemcpyAsync".
[[nodiscard]] Signature signature_of(std::string_view name);

}  // namespace gtune
