#include "profiler/capture/cupti_library.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "profiler/capture/tracer.hpp"

namespace gtune {
namespace {

/// CUDA 12.8. Older libraries write records that are shorter than the ones read here.
constexpr std::uint32_t kOldestApi = 26;
/// From CUDA 13 on the API version reads xxyyzz; before, it simply counted up.
constexpr std::uint32_t kFirstDottedApi = 130000;
constexpr int kHeaderMajor = CUPTI_API_VERSION >= kFirstDottedApi ? CUPTI_API_VERSION / 10000 : 12;

static_assert(CUPTI_API_VERSION >= kOldestApi, "gtune needs the CUPTI headers of CUDA 12.8 or later");

std::string how_to_get_cupti() {
  return "install the CUPTI of CUDA " + std::to_string(kHeaderMajor) +
         " (part of the toolkit), or set GTUNE_CUPTI_LIBRARY to its path";
}

/// 0 if it is no CUPTI.
std::uint32_t version_of(void* library) {
  void* function = library == nullptr ? nullptr : dlsym(library, "cuptiGetVersion");
  std::uint32_t version = 0;
  if (function != nullptr) reinterpret_cast<decltype(&cuptiGetVersion)>(function)(&version);
  return version;
}

void* open_library() {
  constexpr int kFlags = RTLD_NOW | RTLD_LOCAL;
  if (const char* chosen = std::getenv("GTUNE_CUPTI_LIBRARY"); chosen != nullptr && *chosen != '\0') {
    if (void* library = dlopen(chosen, kFlags)) return library;
    throw TracingUnavailable{"GTUNE_CUPTI_LIBRARY cannot be loaded (" + std::string{dlerror()} +
                             "); correct or unset it"};
  }
  const std::string soname = "libcupti.so." + std::to_string(kHeaderMajor);
  // PyTorch brings its own, and two copies in one process would not know of each other.
  if (void* library = dlopen(soname.c_str(), kFlags | RTLD_NOLOAD); version_of(library) >= kOldestApi)
    return library;
  std::string first_error;
  for (const char* folder :
       {GTUNE_CUPTI_LIBRARY_DIR "/", "", "/usr/local/cuda/lib64/", "/usr/local/cuda/extras/CUPTI/lib64/"}) {
    if (void* library = dlopen((folder + soname).c_str(), kFlags)) return library;
    if (first_error.empty()) first_error = dlerror();
  }
  throw TracingUnavailable{"CUPTI was not found (" + first_error + "); " + how_to_get_cupti()};
}

}  // namespace

std::string CuptiLibrary::name_of(CUptiResult result) const {
  const char* name = nullptr;
  if (get_result_string(result, &name) == CUPTI_SUCCESS && name != nullptr) return name;
  return "CUPTI error " + std::to_string(result);
}

CuptiLibrary::CuptiLibrary() : handle{open_library()} {}

void* CuptiLibrary::find(const char* name) const {
  if (void* function = dlsym(handle, name)) return function;
  throw TracingUnavailable{"the CUPTI library lacks " + std::string{name} + "; " + how_to_get_cupti()};
}

std::uint32_t CuptiLibrary::checked_version() const {
  std::uint32_t version = 0;
  const auto get_version = reinterpret_cast<decltype(&cuptiGetVersion)>(find("cuptiGetVersion"));
  if (get_version(&version) == CUPTI_SUCCESS && version >= kOldestApi) return version;
  throw TracingUnavailable{"the CUPTI library is older than CUDA 12.8; " + how_to_get_cupti()};
}

std::string cupti_release(std::uint32_t api_version) {
  if (api_version >= kFirstDottedApi) {
    return std::to_string(api_version / 10000) + "." + std::to_string(api_version / 100 % 100) + "." +
           std::to_string(api_version % 100);
  }
  if (api_version == 26) return "12.8";
  if (api_version == 27) return "12.9";
  if (api_version == 28) return "12.9.1";
  return "API " + std::to_string(api_version);
}

}  // namespace gtune
