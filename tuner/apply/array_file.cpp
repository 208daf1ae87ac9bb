#include "tuner/apply/array_file.hpp"

#include <fmt/core.h>

#include "common/files.hpp"
#include "tuner/frontends/spec/buffer_data.hpp"
#include "tuner/images/formats.hpp"
#include "tuner/images/npy_header.hpp"

namespace gtune {
namespace {

/// NumPy's code without the byte order, as in "f4".
std::string dtype_code(ElementType type) {
  const char kind = type == ElementType::kBool ? 'b'
                    : is_complex(type)         ? 'c'
                    : !is_integer(type)        ? 'f'
                    : is_signed(type)          ? 'i'
                                               : 'u';
  return fmt::format("{}{}", kind, element_bytes(type));
}

}  // namespace

ArrayFile open_array(const std::filesystem::path& file) try {
  constexpr std::uint64_t kLongestHeader = 1U << 17U;
  const std::string start = read_start(file, kLongestHeader);
  std::string_view bytes = start;
  if (!bytes.starts_with(kNpyMagic)) throw ImageError{"it is not a .npy file"};
  const NpyHeader header = take_npy_header(bytes);
  ArrayFile array{file, std::nullopt, {header.shape.rbegin(), header.shape.rend()}};
  for (const ElementType type : every<ElementType>()) {
    if (type != ElementType::kBF16 && header.descr.ends_with(dtype_code(type))) array.type = type;
  }
  return array;
} catch (const ImageError& error) {
  throw InputError{fmt::format("cannot read '{}': {}", file.string(), error.what())};
}

Bytes read_array(const ArrayFile& file, ElementType type) {
  return spec::read_elements(file.path, type, elements_in(file.shape));
}

void write_array(const std::filesystem::path& file, const BufferSpec& buffer,
                 std::span<const std::byte> elements) {
  if (buffer.type == ElementType::kBF16) {
    const BufferSpec wide{buffer.name, ElementType::kF32, buffer.shape};
    Bytes floats(wide.bytes());
    for (std::int64_t i = 0; i < buffer.elements(); ++i)
      set_element(floats.data(), wide.type, i, element_at(elements.data(), buffer.type, i));
    return write_array(file, wide, floats);
  }
  const NpyHeader header{(element_bytes(buffer.type) == 1 ? "|" : "<") + dtype_code(buffer.type),
                         false,
                         {buffer.shape.rbegin(), buffer.shape.rend()}};
  stream_file_atomically(file, [&](const Append& append) {
    append(to_bytes(header));
    append(as_text(elements));
  });
}

}  // namespace gtune
