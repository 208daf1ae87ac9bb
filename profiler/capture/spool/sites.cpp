#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <regex>

#include "common/symbol_names.hpp"
#include "common/text.hpp"
#include "profiler/capture/spool/spool_reader.hpp"

namespace gtune {
namespace {

using namespace std::string_view_literals;

constexpr std::array kForeignFiles{"libgtune-inject."sv, "libcuda."sv,    "libcudart"sv,   "libcupti"sv,
                                   "libcublas"sv,        "libcudnn"sv,    "libcufft"sv,    "libcurand"sv,
                                   "libcusolver"sv,      "libcusparse"sv, "libcutensor"sv, "libnccl"sv,
                                   "libnpp"sv,           "libnvjpeg"sv,   "libnvinfer"sv,  "libnvidia-"sv};
/// CUDA's runtime where it is linked in, nvcc's launch stubs, and header libraries.
constexpr std::array kForeignFunctions{
    "libcudart_static_"sv, "__cuda"sv, "__device_stub_"sv, "__wrapper__device_stub_"sv,
    "thrust::"sv,          "cub::"sv,  "cuda::"sv,         "std::"sv,
    "__gnu_cxx::"sv};
/// What calls `main` or a thread's function.
constexpr std::array kSystemFiles{"libc."sv, "libc-"sv, "libstdc++."sv, "libpthread"sv, "ld-linux"sv};

std::string_view file_name_of(const CodeAddress& code) {
  return std::string_view{code.file}.substr(code.file.rfind('/') + 1);
}

std::string without_qualifiers(std::string_view function, std::size_t most) {
  if (function.ends_with(" const")) function.remove_suffix(" const"sv.size());
  return short_name(function, most);
}

/// "image::blur" for "float image::blur<3>(float*)".
std::string bare_name(std::string_view function) {
  std::string name = without_qualifiers(function, 0);
  name = name.substr(0, name.find_first_of("<("));
  return name.substr(name.rfind(' ') + 1);
}

CallSite site_in(const std::string& function, const SourceLine& source) {
  return {source.is_known() ? function + " at " + source.text() : function, source};
}

CallSite site_at(const SourcePlace& place) {
  constexpr std::size_t kLongestName = 60;
  // Cython's glue, as in CuPy, tells nothing of a script.
  if (place.function.starts_with("__pyx_")) return {};
  return site_in(
      place.function.starts_with("operator()")
          ? "a lambda"
          : without_qualifiers(place.function.substr(0, place.function.find("::{lambda")), kLongestName),
      place.source);
}

/// "aten::add" for at::_ops::add_Tensor::call, and "AddBackward0" for a step of the backward pass.
std::string torch_operator_of(const std::string& function) {
  static const std::regex kForward{
      R"(^at::_ops::(\w+?)(_[A-Z]\w*|_(?:dtype|device|self|dim|int|memory_format|out|other|input|start|low)(?:_\w+)?)?::call\()"};
  static const std::regex kBackward{
      R"(^torch::autograd::(generated::)?(\w+Backward\d*|AccumulateGrad)::apply\()"};
  std::smatch match;
  if (std::regex_search(function, match, kForward)) return "aten::" + match.str(1);
  return std::regex_search(function, match, kBackward) ? match.str(2) : "";
}

/// "cupy.asnumpy". A framework's inner functions would tell the user nothing.
std::string python_operator(const PythonFunction& callee) {
  const Framework framework = framework_of_file(callee.file);
  if (framework == Framework::kPyTorch && callee.name == "__next__") return kDataLoader;
  const bool is_public =
      callee.file.find("/jax/_src/") == std::string::npos ||
      contains_any(callee.file, {"/api.py", "/lax_numpy.py", "/reductions.py", "/control_flow/", "/random"});
  if (framework == Framework::kNone || framework == Framework::kPyTorch || !is_public ||
      callee.name.starts_with('_') || callee.name.starts_with('<'))
    return "";
  return (framework == Framework::kCupy ? "cupy." : "jax.") + callee.name;
}

class SiteFinder {
 public:
  SiteFinder(const std::vector<Caller>& callers, const std::vector<EventLabel>& labels) {
    for (const Caller& caller : callers) {
      for (const CodeAddress& code : caller.stack) files_[code.file].addresses.insert(code.address);
    }
    std::set<std::string_view> kernels;
    for (const EventLabel& label : labels) {
      if (label.activity == Activity::kKernel) kernels.insert(label.name);
    }
    for (const std::string_view kernel : kernels) {
      const std::string name = bare_name(kernel);
      // An inlined function that is local to its file has no namespace in debug information.
      kernels_.insert({name, name.substr(name.rfind(':') + 1)});
    }
  }

  CallSite site_of(const Caller& caller) {
    const PythonCall& python = caller.python;
    CallSite site = python.line == 0 ? compiled_site_of(caller.stack)
                                     : site_in(python.function.name, {python.function.file, python.line});
    site.framework = framework_of_file(python.callee.file);
    for (const CodeAddress& code : caller.stack) {
      if (site.framework == Framework::kNone) site.framework = framework_of_file(code.file);
    }
    if (site.framework == Framework::kPyTorch) site.framework_operator = torch_operator_in(caller.stack);
    if (site.framework_operator.empty()) site.framework_operator = python_operator(python.callee);
    if (python.is_loading_data) site = {site.function, site.source, Framework::kPyTorch, kDataLoader};
    return site;
  }

 private:
  struct CodeFile {
    std::set<std::uint64_t> addresses;
    std::optional<std::map<std::uint64_t, std::vector<SourcePlace>>> places;
  };

  /// Empty unless the caller itself has a name: one from further out would mislead.
  CallSite compiled_site_of(const CallStack& stack) {
    bool caller_unnamed = false;
    for (const CodeAddress& code : stack) {
      if (starts_with_any(file_name_of(code), kSystemFiles)) break;
      if (starts_with_any(file_name_of(code), kForeignFiles)) {
        caller_unnamed = false;
        continue;
      }
      const std::vector<SourcePlace>& places = places_at(code);
      const auto own =
          std::ranges::find_if(places, [&](const SourcePlace& place) { return !is_foreign(place); });
      if (own != places.end()) return caller_unnamed ? CallSite{} : site_at(*own);
      caller_unnamed = places.empty();
    }
    return {};
  }

  /// The outermost one, which is what the script called.
  std::string torch_operator_in(const CallStack& stack) {
    for (const CodeAddress& code : stack | std::views::reverse) {
      if (!file_name_of(code).starts_with("libtorch_cpu")) continue;
      for (const SourcePlace& place : places_at(code)) {
        if (std::string name = torch_operator_of(place.function); !name.empty()) return name;
      }
    }
    return "";
  }

  /// Most files lie beyond the caller on every stack, and are never opened.
  const std::vector<SourcePlace>& places_at(const CodeAddress& code) {
    CodeFile& file = files_.at(code.file);
    if (!file.places) file.places = look_up_code(code.file, file.addresses);
    return (*file.places)[code.address];
  }

  [[nodiscard]] bool is_foreign(const SourcePlace& place) const {
    const std::string name = bare_name(place.function);
    const bool is_runtime_call =
        name.starts_with("cuda") && std::isupper(static_cast<unsigned char>(name[4])) != 0;
    // Debug information may give such a function no qualified name.
    const bool has_foreign_source =
        contains_any(place.source.file,
                     {".cudafe1.stub.c", "/cuda_runtime.h", "/crt/", "/thrust/", "/cub/", "/include/c++/"});
    return is_runtime_call || starts_with_any(name, kForeignFunctions) || kernels_.contains(name) ||
           has_foreign_source;
  }

  std::map<std::string, CodeFile> files_;
  std::set<std::string> kernels_;
};

}  // namespace

CallSites name_call_sites(const std::vector<Caller>& callers, const std::vector<EventLabel>& labels) {
  SiteFinder finder{callers, labels};
  CallSites sites;
  std::map<CallSite, std::uint32_t> indices{{{}, 0}};
  for (const Caller& caller : callers) {
    const auto [place, is_new] = indices.try_emplace(finder.site_of(caller), sites.sites.size());
    if (is_new) sites.sites.push_back(place->first);
    sites.of_caller.push_back(place->second);
  }
  return sites;
}

}  // namespace gtune
