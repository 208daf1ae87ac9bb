#include "tuner/frontends/source/translation_unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace gtune::source {
namespace {

namespace fs = std::filesystem;

/// These files exist only in memory.
constexpr const char* kPreambleFile = "/gtune/flags.h";
constexpr const char* kFallbackFolder = "/gtune/include";

/// Clang's own built-in variables have properties instead of fields, whose names libclang does not show.
/// Clang 19 also lacks the host's min and max, and the loads and stores with cache hints.
constexpr const char* kCudaPrelude = R"(#pragma clang system_header
#define __CUDA_BUILTIN_VARS_H
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
struct dim3;
struct uint3;
#define GTUNE_BUILT_IN(name)                          \
  struct __cuda_builtin_##name##_t {                  \
    unsigned x, y, z;                                 \
    __attribute__((device)) operator dim3() const;    \
    __attribute__((device)) operator uint3() const;   \
  };                                                  \
  extern const __attribute__((device)) __cuda_builtin_##name##_t name;
GTUNE_BUILT_IN(threadIdx) GTUNE_BUILT_IN(blockIdx) GTUNE_BUILT_IN(blockDim) GTUNE_BUILT_IN(gridDim)
const __attribute__((device)) int warpSize = 32;
#include <__clang_cuda_runtime_wrapper.h>
#include <math.h>
template <class A, class B> __host__ auto min(A a, B b) -> decltype(a + b);
template <class A, class B> __host__ auto max(A a, B b) -> decltype(a + b);
#define GTUNE_LOAD(name) template <class T> __device__ T name(const T*);
#define GTUNE_STORE(name) template <class T, class U> __device__ void name(T*, U);
GTUNE_LOAD(__ldca) GTUNE_LOAD(__ldcg) GTUNE_LOAD(__ldcs) GTUNE_LOAD(__ldlu) GTUNE_LOAD(__ldcv)
GTUNE_STORE(__stwb) GTUNE_STORE(__stcg) GTUNE_STORE(__stcs) GTUNE_STORE(__stwt)
)";

/// Clang's CUDA headers include the first two, which CUDA 13 and NVIDIA's wheels lack. nvcc finds the third
/// among GCC's headers, where clang does not look.
constexpr std::array kFallbackHeaders{"/gtune/include/texture_fetch_functions.h",
                                      "/gtune/include/curand_mtgp32_kernel.h", "/gtune/include/omp.h"};

fs::path cuda_headers() {
  std::vector<fs::path> folders{GTUNE_CUDA_INCLUDE_DIR, "/usr/local/cuda/include", "/usr/include"};
  if (const char* const root = std::getenv("CUDAToolkit_ROOT"))
    folders.insert(folders.begin(), fs::path{root} / "include");
  for (const fs::path& folder : folders) {
    std::error_code absent;
    if (fs::exists(folder / "cuda_runtime.h", absent)) return folder;
  }
  throw InputError{"CUDA's headers were not found; set CUDAToolkit_ROOT to a CUDA toolkit"};
}

std::vector<std::string> clang_flags(const ParseRequest& request) {
  if (!fs::exists(fs::path{GTUNE_CLANG_RESOURCES} / "include/__clang_cuda_runtime_wrapper.h"))
    throw InputError{"clang's own headers are missing; install the package libclang-common-19-dev"};
  // Clang 19 knows no later architecture.
  constexpr std::int64_t kNewestArchitecture = 90;
  std::string standard = "-std=gnu++17";
  std::int64_t architecture = kNewestArchitecture;
  for (const std::string& option : request.options) {
    if (const std::size_t at = option.find("-std=c++"); at != std::string::npos)
      standard = "-std=gnu++" + std::max<std::string>(option.substr(option.rfind('+') + 1), "14");
    if (option.starts_with("-arch=sm_"))
      architecture = as_number(option.substr(option.find('_') + 1)).value_or(kNewestArchitecture);
  }
  std::vector<std::string> flags{
      "-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", standard, "-w", "-ferror-limit=0",
      fmt::format("--cuda-gpu-arch=sm_{}", std::clamp<std::int64_t>(architecture, 50, kNewestArchitecture)),
      "-Xclang", "-target-sdk-version=12.5", "-Xclang", "-target-feature", "-Xclang", "+ptx85",
      // nvcc accepts these, and clang makes them errors by default.
      "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal", "-Xclang",
      "-fcuda-allow-variadic-functions", "-fno-spell-checking", "-resource-dir", GTUNE_CLANG_RESOURCES,
      "-isystem", std::string{GTUNE_CLANG_RESOURCES} + "/include/cuda_wrappers", "-idirafter",
      kFallbackFolder, "-include", "/gtune/cuda.h", "-include", kPreambleFile};
  for (const fs::path& folder : request.includes) {
    // A build's flags often name the toolkit's own headers, which are not the user's.
    std::error_code absent;
    const bool is_toolkit = fs::exists(folder / "cuda_runtime.h", absent) || folder.filename() == "cccl";
    flags.insert(flags.end(), {is_toolkit ? "-isystem" : "-I", folder.string()});
  }
  // /usr/include must keep its place after the C++ library's headers.
  if (const fs::path cuda = cuda_headers(); cuda != "/usr/include")
    flags.insert(flags.end(), {"-isystem", cuda.string(), "-isystem", (cuda / "cccl").string()});
  return flags;
}

CXTranslationUnit parse(CXIndex index, const std::string& file, const ParseRequest& request) {
  const std::vector<std::string> flags = clang_flags(request);
  std::vector<const char*> words;
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  std::vector<CXUnsavedFile> files{{file.c_str(), request.text.c_str(), request.text.size()},
                                   {kPreambleFile, request.preamble.c_str(), request.preamble.size()},
                                   {"/gtune/cuda.h", kCudaPrelude, std::string_view{kCudaPrelude}.size()}};
  for (const auto& [header, text] : request.headers)
    files.push_back({header.c_str(), text.c_str(), text.size()});
  for (const char* header : kFallbackHeaders) files.push_back({header, "", 0});
  CXTranslationUnit unit = nullptr;
  if (clang_parseTranslationUnit2(index, file.c_str(), words.data(), static_cast<int>(words.size()),
                                  files.data(), static_cast<unsigned>(files.size()),
                                  CXTranslationUnit_DetailedPreprocessingRecord, &unit) != CXError_Success)
    refuse(request.file.string(), "clang failed to read it");
  return unit;
}

/// Whether the tokens are one token, or are all inside one pair of parentheses.
bool is_one_operand(const std::vector<std::string>& tokens) {
  int depth = 0;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    depth += tokens[i] == "(" ? 1 : tokens[i] == ")" ? -1 : 0;
    if (depth == 0) return false;
  }
  return !tokens.empty();
}

}  // namespace

std::optional<std::string> Error::undeclared_name() const {
  if (!message.starts_with("use of undeclared identifier '")) return std::nullopt;
  return std::string{split_at(message, "'").at(1)};
}

bool Error::is_child_launch() const { return message.starts_with("reference to __global__ function"); }

TranslationUnit::TranslationUnit(const ParseRequest& request)
    : file_{fs::absolute(request.file).string()},
      index_{clang_createIndex(0, 0), clang_disposeIndex},
      unit_{parse(index_.get(), file_, request), clang_disposeTranslationUnit} {
  read_errors();
  collect(Cursor{clang_getTranslationUnitCursor(unit_.get())});
}

void TranslationUnit::read_errors() {
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit_.get()); ++i) {
    const std::unique_ptr<void, decltype(&clang_disposeDiagnostic)> diagnostic{
        clang_getDiagnostic(unit_.get(), i), clang_disposeDiagnostic};
    const CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic.get());
    const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic.get());
    // CUDA's headers are written for nvcc, so clang finds errors in them that do not concern the user.
    if (severity == CXDiagnostic_Fatal ||
        (severity == CXDiagnostic_Error && clang_Location_isInSystemHeader(location) == 0)) {
      errors_.push_back({range_of(clang_getRange(location, location)),
                         taken(clang_getDiagnosticSpelling(diagnostic.get())),
                         severity == CXDiagnostic_Fatal});
    }
  }
}

void TranslationUnit::collect(const Cursor& scope) {
  for (const Cursor& child : scope.children()) {
    if (child.is_in_system_header()) continue;
    switch (child.kind()) {
      case CXCursor_MacroDefinition:
        add_macro(child);
        break;
      case CXCursor_Namespace:
      case CXCursor_LinkageSpec:
      case CXCursor_StructDecl:
      case CXCursor_ClassDecl:
        collect(child);
        break;
      case CXCursor_FunctionDecl:
      case CXCursor_FunctionTemplate:
      case CXCursor_CXXMethod:
        (clang_isCursorDefinition(child.raw()) != 0 ? functions_ : prototypes_).push_back(child);
        break;
      case CXCursor_VarDecl:
        variables_.push_back(child);
        break;
      default:
        break;
    }
  }
}

void TranslationUnit::add_macro(const Cursor& definition) {
  Macro macro{definition.name(), definition.range()};
  if (macro.body.file.empty() || clang_Cursor_isMacroFunctionLike(definition.raw()) != 0) return;
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit_.get(), clang_getCursorExtent(definition.raw()), &tokens, &count);
  for (unsigned i = 1; i < count; ++i) {
    if (clang_getTokenKind(tokens[i]) == CXToken_Comment) continue;
    if (macro.tokens.empty()) {
      const Range first = range_of(clang_getTokenExtent(unit_.get(), tokens[i]));
      macro.body = {first.file, first.begin, macro.body.end, first.line};
    }
    macro.tokens.push_back(taken(clang_getTokenSpelling(unit_.get(), tokens[i])));
  }
  clang_disposeTokens(unit_.get(), tokens, count);
  if (macro.tokens.empty()) macro.body.begin = macro.body.end;
  if (is_one_operand(macro.tokens))
    macro_starts_[{macro.body.file, macro.body.begin, macro.body.begin, macro.body.line}] = macros_.size();
  macros_.push_back(std::move(macro));
}

std::set<std::string> TranslationUnit::user_files() const {
  std::vector<CXFile> all;
  const auto add = [](CXFile file, CXSourceLocation* /*stack*/, unsigned /*depth*/, CXClientData to) {
    static_cast<std::vector<CXFile>*>(to)->push_back(file);
  };
  clang_getInclusions(unit_.get(), add, &all);
  std::set<std::string> names;
  for (CXFile file : all) {
    const std::string name = taken(clang_getFileName(file));
    if (clang_Location_isInSystemHeader(clang_getLocationForOffset(unit_.get(), file, 0)) == 0 &&
        fs::exists(name))
      names.insert(name);
  }
  return names;
}

std::vector<Range> TranslationUnit::skipped_ranges() const {
  const std::unique_ptr<CXSourceRangeList, decltype(&clang_disposeSourceRangeList)> list{
      clang_getAllSkippedRanges(unit_.get()), clang_disposeSourceRangeList};
  std::vector<Range> ranges;
  for (const CXSourceRange& range : std::span{list->ranges, list->count}) {
    if (clang_Location_isInSystemHeader(clang_getRangeStart(range)) == 0) ranges.push_back(range_of(range));
  }
  return ranges;
}

const Macro* TranslationUnit::macro_of(const Cursor& expression) const {
  const auto found = macro_starts_.find(expression.first_token());
  return found == macro_starts_.end() ? nullptr : &macros_[found->second];
}

std::string_view TranslationUnit::text_from(const Range& range) const {
  CXFile file = clang_getFile(unit_.get(), range.file.c_str());
  std::size_t size = 0;
  const char* const text = file == nullptr ? nullptr : clang_getFileContents(unit_.get(), file, &size);
  return text == nullptr || range.begin > size ? "" : std::string_view{text, size}.substr(range.begin);
}

std::string_view TranslationUnit::text_of(const Range& range) const {
  return text_from(range).substr(0, range.end - range.begin);
}

}  // namespace gtune::source
