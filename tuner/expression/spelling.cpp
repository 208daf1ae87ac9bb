#include "tuner/expression/spelling.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace gtune {
namespace {

struct Spellings {
  ElementType type;
  std::array<std::string_view, 6> names;  ///< gtune's name, the C++ name, then aliases.
};

constexpr std::array<Spellings, 15> kTypes{{
    {ElementType::kU8, {"u8", "unsigned char", "uint8_t", "uint8", "uchar"}},
    {ElementType::kI8, {"i8", "signed char", "int8_t", "int8", "char"}},
    {ElementType::kU16, {"u16", "unsigned short", "uint16_t", "uint16", "ushort"}},
    {ElementType::kI16, {"i16", "short", "int16_t", "int16"}},
    {ElementType::kU32, {"u32", "unsigned", "uint32_t", "uint32", "unsigned int", "uint"}},
    {ElementType::kI32, {"i32", "int", "int32_t", "int32"}},
    {ElementType::kU64, {"u64", "unsigned long long", "uint64_t", "uint64", "size_t", "unsigned long"}},
    {ElementType::kI64, {"i64", "long long", "int64_t", "int64", "ptrdiff_t", "long"}},
    {ElementType::kF16, {"f16", "__half", "half"}},
    {ElementType::kBF16, {"bf16", "__nv_bfloat16", "nv_bfloat16"}},
    {ElementType::kF32, {"f32", "float"}},
    {ElementType::kF64, {"f64", "double"}},
    {ElementType::kBool, {"bool", "bool"}},
    {ElementType::kC64, {"c64", "cuFloatComplex", "cuComplex", "complex64"}},
    {ElementType::kC128, {"c128", "cuDoubleComplex", "complex128"}},
}};

const Spellings& spellings_of(ElementType type) { return *std::ranges::find(kTypes, type, &Spellings::type); }

/// The Levenshtein distance, ignoring case.
std::size_t edits_between(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_hint(std::string_view unknown, const std::vector<std::string>& names) {
  constexpr std::size_t kMostLetters = 64;
  if (names.empty()) return "";
  const auto edits = [&](std::string_view name) {
    return edits_between(unknown.substr(0, kMostLetters), name.substr(0, kMostLetters));
  };
  return "; the nearest is '" + *std::ranges::min_element(names, {}, edits) + "'";
}

bool is_identifier(std::string_view text) {
  const auto belongs = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !text.empty() && (text.front() < '0' || text.front() > '9') && std::ranges::all_of(text, belongs);
}

std::optional<ElementType> type_named(std::string_view name) {
  for (const auto& [type, names] : kTypes) {
    if (!name.empty() && std::ranges::count(names, name) > 0) return type;
  }
  return std::nullopt;
}

std::vector<std::string> type_names() {
  std::vector<std::string> all;
  for (const Spellings& type : kTypes) all.insert(all.end(), type.names.begin(), type.names.begin() + 2);
  return all;
}

std::string short_name_of(ElementType type) { return std::string{spellings_of(type).names[0]}; }
std::string cpp_name_of(ElementType type) { return std::string{spellings_of(type).names[1]}; }

}  // namespace gtune
