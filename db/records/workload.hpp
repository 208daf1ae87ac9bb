#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <variant>

#include "common/element_type.hpp"
#include "common/enum_names.hpp"
#include "common/size.hpp"

namespace gtune {

using Value = std::variant<std::int64_t, std::string>;
using Values = std::map<std::string, Value>;

std::string to_text(const Value& value);
/// Shortens a long string, such as a filter's taps, and appends a hash of the whole string.
std::string brief(const Value& value);
/// Returns text such as "a=1 b=two", with `variant` first and each value shortened by `brief`.
std::string to_text(const Values& values);
std::int64_t integer_or(const Values& values, const std::string& key, std::int64_t absent);

constexpr auto names_of(ElementType /*tag*/) {
  return names("u8", "f16", "f32", "f64", "u32", "u64", "u16", "i8", "i16", "i32", "i64", "bf16", "bool",
               "c64", "c128");
}
/// The types that a workload's precision can be.
inline std::vector<ElementType> pixel_types() {
  return {ElementType::kU8, ElementType::kF16, ElementType::kF32, ElementType::kF64};
}
/// Throws InputError, which begins with `what`.
ElementType parse_precision(std::string_view what, std::string_view text);

/// What must be computed.
struct Workload {
  std::string family;
  Size size;
  ElementType precision = ElementType::kF32;
  std::int64_t batch = 1;
  Values settings;

  bool operator==(const Workload&) const = default;
};

/// The setting that marks another tuner's results, and names their format. The precision of such a workload
/// is unknown, and so is its size unless the file gave it.
inline constexpr const char* kImportedFrom = "imported";
inline bool is_imported(const Workload& workload) { return workload.settings.contains(kImportedFrom); }

/// The setting that holds the command lines of a program that `gtune tune` measured as a whole.
inline constexpr const char* kTunedProgram = "tuned_program";
inline bool is_whole_program(const Workload& workload) { return workload.settings.contains(kTunedProgram); }

/// Whether gtune has the code of this workload, and so knows its precision.
inline bool is_of_family(const Workload& workload) {
  return !is_imported(workload) && !is_whole_program(workload);
}

/// Returns text such as "1920x1080 f32 batch=4 rounds=10", without the parts that are unknown.
std::string shape_text(const Workload& workload);

/// Returns text such as "smooth 1920x1080 f32 batch=4 rounds=10". Different workloads have different texts.
std::string to_text(const Workload& workload);

/// How a workload is computed: `variant` and its parameters, then `memory` and the pipeline's parameters.
using Config = Values;

enum class MemoryMode : std::uint8_t { kDevice, kPageable, kStaged, kPinned, kMapped, kManaged, kPrefetched };
constexpr auto names_of(MemoryMode /*tag*/) {
  return names("device", "pageable", "staged", "pinned", "mapped", "managed", "prefetched");
}
MemoryMode memory_mode(const Config& config);

/// The kind of memory that holds the caller's data. Each kind has its own winners, because the caller often
/// cannot choose the kind.
enum class CallerMemory : std::uint8_t { kDevice, kPageable, kPinned, kManaged };
constexpr auto names_of(CallerMemory /*tag*/) { return names("device", "pageable", "pinned", "managed"); }
CallerMemory caller_memory(MemoryMode mode);

/// The minimum work of one call on the whole batch.
struct Work {
  std::int64_t input_bytes = 0;
  std::int64_t output_bytes = 0;
  std::int64_t operations = 0;  ///< Adds, multiplies and multiply-adds, each counted once per element.
};

}  // namespace gtune
