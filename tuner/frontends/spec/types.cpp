#include "tuner/frontends/spec/types.hpp"

#include <algorithm>
#include <cstring>

namespace gtune::spec {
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

}  // namespace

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

void store(const expression::Datum& value, ElementType type, std::byte* to) {
  if (is_complex(type)) set_element(to, type, 1, 0);
  if (!is_integer(type)) return set_element(to, type, 0, value.number());
  const std::int64_t whole = value.is_integer() ? value.whole() : expression::truncated(value.number());
  const std::size_t bytes = element_bytes(type);
  const std::int64_t above = whole >> std::min<std::size_t>(8 * bytes - (is_signed(type) ? 1 : 0), 63);
  if (above != 0 && (above != -1 || !is_signed(type)))
    throw expression::Fault{std::to_string(whole) + " does not fit in " + short_name_of(type)};
  std::memcpy(to, &whole, bytes);
}

}  // namespace gtune::spec
