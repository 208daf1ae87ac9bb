#include "profiler/capture/counters/profiler_api.hpp"

#include <dlfcn.h>

#include "profiler/capture/counter_rights.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "profiler/capture/tracer.hpp"

namespace gtune {

ProfilerApi::ProfilerApi() try {
  Dl_info loaded{};
  if (dladdr(reinterpret_cast<void*>(cupti_.get_result_string), &loaded) == 0)
    throw CountersUnavailable{"the CUPTI library cannot be opened; install it again"};
  // CUPTI asks for these by bare name, which fails unless its folder is on the loader's path.
  const std::string file = loaded.dli_fname;
  const std::string folder = file.substr(0, file.rfind('/') + 1);
  for (const char* part : {"libnvperf_host.so", "libnvperf_target.so"})
    dlopen((folder + part).c_str(), RTLD_LAZY);
} catch (const TracingUnavailable& error) {
  throw CountersUnavailable{error.what()};
}

void* ProfilerApi::find(const char* name) const {
  if (void* function = dlsym(cupti_.handle, name)) return function;
  throw CountersUnavailable{"the CUPTI library lacks " + std::string{name} +
                            "; install that of CUDA 12.8 or later"};
}

void ProfilerApi::check(CUptiResult result, const char* name) const {
  if (result == CUPTI_SUCCESS) return;
  // Some calls report missing rights as an unknown error.
  const bool forbidden = result == CUPTI_ERROR_UNKNOWN && counters_allowed() == false;
  throw CountersUnavailable{why_no_counters(forbidden ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : result,
                                            std::string{name} + ": " + cupti_.name_of(result))};
}

std::string why_no_counters(CUptiResult result, const std::string& detail) {
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "the driver forbids hardware counters; run as root or with CAP_SYS_ADMIN, or load the nvidia "
             "module "
             "with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
      return "another tool holds the hardware counters; close Nsight, or pause DCGM with `dcgmi profile "
             "--pause`";
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
      return "this GPU gives no hardware counters as it is set up (" + detail +
             "); they need compute capability 7.5 or later, no MPS, SLI or confidential computing, and in a "
             "virtual machine or WSL the host's permission";
    case CUPTI_ERROR_OUT_OF_MEMORY:
      return "there is too little memory to replay a kernel for its hardware counters; try a smaller input";
    default:
      return "hardware counters cannot be read (" + detail +
             "); check that the driver is as new as CUPTI and that no other profiler runs";
  }
}

}  // namespace gtune
