#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <vector>

namespace gtune {

/// Calls the driver that the program has loaded. False, with its results left alone, if it fails. Argument
/// types must be the driver's exactly.
template <typename... Arguments>
bool ask_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void* function = driver == nullptr ? nullptr : dlsym(driver, name);
  return function != nullptr &&
         reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...) == CUDA_SUCCESS;
}

/// The runtime passes a CUkernel, and the driver's own users a CUfunction.
inline std::vector<std::size_t> parameter_bytes_of(CUfunction function) {
  std::vector<std::size_t> sizes;
  CUmodule code = nullptr;
  const char* const query =
      ask_driver("cuFuncGetModule", &code, function) ? "cuFuncGetParamInfo" : "cuKernelGetParamInfo";
  for (std::size_t offset = 0, bytes = 0; ask_driver(query, function, sizes.size(), &offset, &bytes);)
    sizes.push_back(bytes);
  return sizes;
}

}  // namespace gtune
