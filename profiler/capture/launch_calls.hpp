// The driver's calls that launch kernels or record them into graphs, as CUPTI's callbacks show them.
#pragma once

#include <cupti.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "db/records/launch.hpp"

namespace gtune {

inline constexpr std::array kLaunchCalls{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                         CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};
inline constexpr std::array kGraphLaunches{CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                                           CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz};
inline constexpr std::array kCaptureBeginnings{CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture,
                                               CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_ptsz,
                                               CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
                                               CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
                                               CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph,
                                               CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz};
inline constexpr std::array kCaptureEnds{CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
                                         CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz};

inline bool is_among(CUpti_CallbackId call, std::span<const CUpti_driver_api_trace_cbid> calls) {
  return std::ranges::count(calls, static_cast<CUpti_driver_api_trace_cbid>(call)) > 0;
}

/// 1 if the call has begun to capture a stream, -1 if it has ended that, and otherwise 0.
inline int captures_opened_by(CUpti_CallbackId call, CUresult result) {
  if (is_among(call, kCaptureBeginnings)) return result == CUDA_SUCCESS ? 1 : 0;
  const bool has_ended = result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  return is_among(call, kCaptureEnds) && has_ended ? -1 : 0;
}

/// `data` comes with the callback for a module that has been loaded, and the result lasts as long.
inline std::string_view cubin_in(const void* data) {
  const auto& code = *static_cast<const CUpti_ModuleResourceData*>(
      static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
  return {code.pCubin, code.cubinSize};
}

struct LaunchCall {
  LaunchShape shape;              ///< Only its grid and its block.
  CUfunction function = nullptr;  ///< The runtime passes a CUkernel here.
  unsigned shared_bytes = 0;      ///< Dynamic.
  void** arguments = nullptr;
  void** extra = nullptr;  ///< Holds the arguments if `arguments` is null.
  std::span<const CUlaunchAttribute> attributes;
  bool is_cooperative = false;
};

/// `call` is one of kLaunchCalls. Those for the per-thread default stream have the plain ones' parameters.
inline LaunchCall launch_in(CUpti_CallbackId call, const void* parameters) {
  const auto with = [](const auto& geometry, const auto& own) {
    return LaunchCall{.shape = {.grid = {geometry.gridDimX, geometry.gridDimY, geometry.gridDimZ},
                                .block = {geometry.blockDimX, geometry.blockDimY, geometry.blockDimZ}},
                      .function = own.f,
                      .shared_bytes = geometry.sharedMemBytes,
                      .arguments = own.kernelParams};
  };
  LaunchCall launch;
  if (call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto& own = *static_cast<const cuLaunchKernelEx_params*>(parameters);
    if (own.config == nullptr) return launch;
    launch = with(*own.config, own);
    launch.extra = own.extra;
    launch.attributes = {own.config->attrs, own.config->numAttrs};
  } else if (call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
             call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz) {
    const auto& own = *static_cast<const cuLaunchKernel_params*>(parameters);
    launch = with(own, own);
    launch.extra = own.extra;
  } else {
    const auto& own = *static_cast<const cuLaunchCooperativeKernel_params*>(parameters);
    launch = with(own, own);
    launch.is_cooperative = true;
  }
  return launch;
}

}  // namespace gtune
