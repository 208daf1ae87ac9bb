#include "tuner/images/numbers.hpp"

#include <fmt/format.h>

#include <cstring>

#include "common/files.hpp"
#include "tuner/images/array.hpp"
#include "tuner/images/formats.hpp"

namespace gtune {
namespace {

/// The letters are those of an exponent, "inf" and "nan".
constexpr OutputFormat kNumbersOutput{"a list of numbers as gtune writes it", [](std::string_view start) {
                                        return start.find_first_not_of("0123456789+-.,eafin\r\n") ==
                                               std::string_view::npos;
                                      }};

std::int64_t count_of(const Numbers& numbers) {
  return static_cast<std::int64_t>(numbers.elements.size() / element_bytes(numbers.type));
}

std::string number_text(double value, ElementType type) {
  if (type == ElementType::kF64) return fmt::format("{}", value);
  if (type == ElementType::kF32 || type == ElementType::kF16)
    return fmt::format("{}", static_cast<float>(value));
  return fmt::format("{:.0f}", value);
}

std::string as_npy(const Numbers& numbers) {
  Array array{numbers.type, {}, numbers.elements};
  if (numbers.per_plane > 1) array.shape.push_back(numbers.per_plane);
  if (numbers.from == Axes::kBatch || numbers.from == Axes::kColour)
    array.shape.push_back(count_of(numbers) / numbers.per_plane);
  return encode_array(array);
}

/// By the bits, since converting each number would slow a stream of frames several times.
template <class Bits>
bool has_no_full_exponent(std::span<const std::byte> elements, Bits exponent) {
  for (std::size_t at = 0; at < elements.size(); at += sizeof(Bits)) {
    Bits bits = 0;
    std::memcpy(&bits, &elements[at], sizeof bits);
    if ((bits & exponent) == exponent) return false;
  }
  return true;
}

bool all_finite(std::span<const std::byte> elements, ElementType type) {
  if (type == ElementType::kF16) return has_no_full_exponent<std::uint16_t>(elements, 0x7c00);
  if (type == ElementType::kF32) return has_no_full_exponent<std::uint32_t>(elements, 0x7f80'0000);
  return type != ElementType::kF64 || has_no_full_exponent<std::uint64_t>(elements, 0x7ff0'0000'0000'0000);
}

}  // namespace

void refuse_overflow(const std::string& source, std::span<const std::byte> input, ElementType precision,
                     const Numbers& result) {
  if (!all_finite(result.elements, result.type) && all_finite(input, precision)) {
    throw InputError{
        fmt::format("the values of {} overflow {} on the way; scale them down or use a wider type", source,
                    name(precision))};
  }
}

std::string to_text(const Numbers& numbers) {
  std::string text;
  for (std::int64_t i = 0; i < count_of(numbers); ++i) {
    text += number_text(element_at(numbers.elements.data(), numbers.type, i), numbers.type);
    text += (i + 1) % numbers.per_plane == 0 ? '\n' : ',';
  }
  return text;
}

void check_numbers_writable(const std::filesystem::path& file) {
  const std::string extension = lower_case_extension(file);
  if (extension != ".npy" && extension != ".csv" && extension != ".txt")
    throw cannot("write", file, "the result is numbers, so the name must end in .npy, .csv or .txt");
  check_replaceable(file, extension == ".npy" ? kNpyOutput : kNumbersOutput);
}

void write_numbers(const Numbers& numbers, const std::filesystem::path& file) {
  check_numbers_writable(file);
  write_file_atomically(file, lower_case_extension(file) == ".npy" ? as_npy(numbers) : to_text(numbers));
}

}  // namespace gtune
