#include <algorithm>
#include <array>
#include <cctype>

#include "common/symbol_names.hpp"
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
/// The same code by its source file, because debug information may give such a function no qualified name.
constexpr std::array kForeignSources{
    ".cudafe1.stub.c:"sv, "/cuda_runtime.h:"sv, "/crt/"sv, "/thrust/"sv, "/cub/"sv, "/include/c++/"sv};
/// What calls `main` or a thread's function.
constexpr std::array kSystemFiles{"libc."sv, "libc-"sv, "libstdc++."sv, "libpthread"sv, "ld-linux"sv};

bool starts_with_any(std::string_view text, const auto& beginnings) {
  return std::ranges::any_of(beginnings,
                             [&](std::string_view beginning) { return text.starts_with(beginning); });
}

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

class SiteFinder {
 public:
  SiteFinder(const std::vector<CallStack>& stacks, const std::vector<EventLabel>& labels) {
    for (const CallStack& stack : stacks) {
      for (const CodeAddress& code : stack) files_[code.file].addresses.insert(code.address);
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

  /// Empty unless the caller itself has a name: one from further out would mislead.
  std::string site_of(const CallStack& stack) {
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
      if (own != places.end()) return caller_unnamed ? "" : text_of(*own);
      caller_unnamed = places.empty();
    }
    return "";
  }

 private:
  struct CodeFile {
    std::set<std::uint64_t> addresses;
    std::optional<std::map<std::uint64_t, std::vector<SourcePlace>>> places;
  };

  static std::string text_of(const SourcePlace& place) {
    constexpr std::size_t kLongestName = 60;
    if (place.function.starts_with("__pyx_"))
      return "";  // Cython's glue, as in CuPy, tells nothing of a script.
    const std::string function =
        place.function.starts_with("operator()")
            ? "a lambda"
            : without_qualifiers(place.function.substr(0, place.function.find("::{lambda")), kLongestName);
    return place.line.empty() ? function : function + " at " + place.line.substr(place.line.rfind('/') + 1);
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
    return is_runtime_call || starts_with_any(name, kForeignFunctions) || kernels_.contains(name) ||
           std::ranges::any_of(kForeignSources, [&](std::string_view source) {
             return place.line.find(source) != std::string::npos;
           });
  }

  std::map<std::string, CodeFile> files_;
  std::set<std::string> kernels_;
};

}  // namespace

CallSites name_call_sites(const std::vector<CallStack>& stacks, const std::vector<EventLabel>& labels) {
  SiteFinder finder{stacks, labels};
  CallSites sites;
  std::map<std::string, std::uint32_t> indices{{"", 0}};
  for (const CallStack& stack : stacks) {
    const auto [place, is_new] = indices.try_emplace(finder.site_of(stack), sites.names.size());
    if (is_new) sites.names.push_back(place->first);
    sites.of_stack.push_back(place->second);
  }
  return sites;
}

}  // namespace gtune
