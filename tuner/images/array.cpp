#include "tuner/images/array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "tuner/images/formats.hpp"
#include "tuner/images/npy_header.hpp"

namespace gtune {
namespace {

/// In the order of ElementType.
constexpr std::array<std::string_view, 15> kDtypeCodes{"u1", "f2", "f4", "f8", "u4", "u8", "u2", "i1",
                                                       "i2", "i4", "i8", "V2", "b1", "c8", "c16"};

ElementType type_of_dtype(std::string_view descr) {
  const auto* code = std::ranges::find(kDtypeCodes, descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0));
  if (code == kDtypeCodes.end())
    throw ImageError{fmt::format("its dtype, '{:.20}', is no plain number", descr)};
  return static_cast<ElementType>(code - kDtypeCodes.begin());
}

/// Where the element with this index lies in a file that has the dimensions in the opposite order.
std::size_t transposed_index(const Shape& shape, std::size_t index) {
  std::size_t place = 0;
  for (const std::int64_t length : shape) {
    place = place * static_cast<std::size_t>(length) + index % static_cast<std::size_t>(length);
    index /= static_cast<std::size_t>(length);
  }
  return place;
}

}  // namespace

Array decode_array(std::string_view bytes) {
  if (!bytes.starts_with(kNpyMagic)) throw ImageError{"it is not a .npy file"};
  const NpyHeader header = take_npy_header(bytes);
  Array array{type_of_dtype(header.descr), {header.shape.rbegin(), header.shape.rend()}};
  if (std::ranges::count(array.shape, 0) > 0) throw ImageError{"it has no elements"};
  const std::size_t size = element_bytes(array.type);
  const auto count = static_cast<std::size_t>(elements_in(array.shape));
  if (bytes.size() % size != 0 || bytes.size() / size != count)
    throw ImageError{"its length is not that of its shape"};

  array.elements.resize(bytes.size());
  std::memcpy(array.elements.data(), bytes.data(), bytes.size());
  for (std::size_t i = 0; header.fortran_order && i < count; ++i)
    std::memcpy(&array.elements[i * size], &bytes[transposed_index(array.shape, i) * size], size);
  const std::size_t part = element_bytes(scalar_type(array.type));
  for (std::size_t at = 0; header.descr.starts_with('>') && at < bytes.size(); at += part)
    std::ranges::reverse(std::span{array.elements}.subspan(at, part));
  return array;
}

std::string encode_array(const Array& array) {
  const NpyHeader header{fmt::format("{}{}", element_bytes(array.type) == 1 ? '|' : '<',
                                     kDtypeCodes.at(static_cast<std::size_t>(array.type))),
                         false,
                         {array.shape.rbegin(), array.shape.rend()}};
  return to_bytes(header).append(as_text(array.elements));
}

Array read_array(const std::filesystem::path& file) try {
  return decode_array(read_file(file, kMaxImageFileBytes));
} catch (const ImageError& error) {
  throw InputError{fmt::format("cannot read '{}': {}", file.string(), error.what())};
}

void check_array_writable(const std::filesystem::path& file) {
  if (lower_case_extension(file) != ".npy")
    throw InputError{fmt::format("cannot write '{}': the result is an array, so the name must end in .npy",
                                 file.string())};
  check_replaceable(file, kNpyOutput);
}

void write_array(const Array& array, const std::filesystem::path& file) {
  check_array_writable(file);
  write_file_atomically(file, encode_array(array));
}

}  // namespace gtune
