#pragma once

#include <cupti_activity.h>

#include <optional>
#include <string>

#include "profiler/capture/timeline.hpp"

namespace gtune {

using CallbackNamer = decltype(&cuptiGetCallbackName);

/// Copies what a timeline needs out of a record; nothing for kinds that have no place on one. A kernel keeps
/// its mangled symbol, because demangling takes microseconds.
///
/// A library writes its newest layout, and layouts grow at the tail, so this reads only what CUDA 12.8 has.
[[nodiscard]] std::optional<ActivityRecord> decode(const CUpti_Activity& record, CallbackNamer name_callback);

/// "cudaLaunchKernel" for cudaLaunchKernel_ptsz_v7000 and __cudaLaunchKernel_v13000, "cuMemAlloc" for
/// cuMemAlloc_v2. Absent if the library has no such call.
[[nodiscard]] std::optional<std::string> api_name(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                                  CallbackNamer name_callback);

/// Demangled, as a trace has it.
[[nodiscard]] std::string kernel_name(const char* symbol);

/// Frees what a record hands over to its reader. Call once for each record.
void release(const CUpti_Activity& record);

}  // namespace gtune
