#include "tuner/compile/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "tuner/compile/ptxas_log.hpp"

namespace gtune::nvrtc {
namespace {

void check(nvrtcResult result, const char* intent) {
  if (result != NVRTC_SUCCESS)
    throw std::runtime_error{fmt::format("{}: {}", intent, nvrtcGetErrorString(result))};
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const noexcept { nvrtcDestroyProgram(&program); }
};
using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

std::pair<int, int> version() {
  std::pair<int, int> version;
  check(nvrtcVersion(&version.first, &version.second), "asking NVRTC's version");
  return version;
}

std::vector<std::string> common_options() {
  std::vector<std::string> options{"-std=c++17", "-Xptxas=-v", "-default-device", "-diag-suppress=177"};
  // NVRTC's own cache would load the driver, and a hit in it has no register counts.
  if (version() >= std::pair{12, 9}) options.emplace_back("--no-cache");
  return options;
}

std::vector<int> architectures() {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count), "counting architectures");
  std::vector<int> supported(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(supported.data()), "listing architectures");
  return supported;
}

template <auto GetSize, auto Get>
std::string fetch(const Program& program) {
  std::size_t size = 0;
  check(GetSize(program.get(), &size), "sizing NVRTC's output");
  std::string bytes(size, '\0');
  check(Get(program.get(), bytes.data()), "reading NVRTC's output");
  return bytes;
}

}  // namespace

std::string name() { return fmt::format("NVRTC {}.{}", version().first, version().second); }

std::string identity() {
  // NVRTC does not tell its patch level, but the size of its library does.
  Dl_info library{};
  dladdr(dlsym(RTLD_NEXT, "nvrtcVersion"), &library);
  return fmt::format("{} {} {}", name(), std::filesystem::file_size(library.dli_fname),
                     fmt::join(common_options(), " "));
}

Compiled compile(const Source& source) {
  if (const auto supported = architectures(); std::ranges::count(supported, source.architecture) == 0) {
    return {Status::kCompileError, fmt::format("{} cannot compile for sm_{}; it knows sm_{}", name(),
                                               source.architecture, fmt::join(supported, ", sm_"))};
  }
  nvrtcProgram handle = nullptr;
  check(nvrtcCreateProgram(&handle, source.text.c_str(), "kernel.cu", 0, nullptr, nullptr),
        "creating a program");
  const Program program{handle};
  check(nvrtcAddNameExpression(handle, source.expression.c_str()), "naming the kernel");

  std::vector<std::string> options = common_options();
  options.push_back(fmt::format("-arch=sm_{}", source.architecture));
  std::vector<const char*> words;
  for (const std::string& option : options) words.push_back(option.c_str());
  const nvrtcResult outcome = nvrtcCompileProgram(handle, static_cast<int>(words.size()), words.data());
  std::string log = fetch<nvrtcGetProgramLogSize, nvrtcGetProgramLog>(program);
  log.erase(log.find_last_not_of(std::string_view{"\0\n", 2}) + 1);
  if (outcome != NVRTC_SUCCESS) {
    return {exceeds_card_limits(log) ? Status::kInvalid : Status::kCompileError,
            log.empty() ? nvrtcGetErrorString(outcome) : log};
  }

  const char* symbol = nullptr;
  check(nvrtcGetLoweredName(handle, source.expression.c_str(), &symbol), "looking up the kernel's symbol");
  KernelReport report = parse_ptxas_log(log, symbol);
  report.name = source.expression;
  return {Status::kOk, "", symbol, fetch<nvrtcGetCUBINSize, nvrtcGetCUBIN>(program), report};
}

}  // namespace gtune::nvrtc
