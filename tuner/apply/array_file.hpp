// Arrays of any shape and type in .npy files.
#pragma once

#include <filesystem>
#include <span>

#include "kernels/family.hpp"

namespace gtune {

/// What a file's header says.
struct ArrayFile {
  std::filesystem::path path;
  std::optional<ElementType> type;  ///< Unset if its elements are not plain numbers.
  Shape shape;                      ///< NumPy lists the same lengths in reverse.
};

// All three throw InputError.
ArrayFile open_array(const std::filesystem::path& file);
/// Converts the elements to `type`, and refuses those that an integer type cannot hold.
Bytes read_array(const ArrayFile& file, ElementType type);
/// NumPy has no bf16, so that is written as f32.
void write_array(const std::filesystem::path& file, const BufferSpec& buffer,
                 std::span<const std::byte> elements);

}  // namespace gtune
