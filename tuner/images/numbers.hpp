// Results that are no images: a few numbers for each plane, such as a sum or a histogram.
#pragma once

#include "kernels/elements.hpp"
#include "tuner/images/image.hpp"

namespace gtune {

struct Numbers {
  ElementType type = ElementType::kF32;
  std::int64_t per_plane = 1;
  Axes from = Axes::kGrey;  ///< An array has an axis for the planes only if the image had one.
  Bytes elements;
};

/// Throws InputError if a finite input gave a result that is not.
void refuse_overflow(const std::string& source, std::span<const std::byte> input, ElementType precision,
                     const Numbers& result);

/// A line for each plane, with commas. Every number reads back as it was.
std::string to_text(const Numbers& numbers);

/// Throws the InputError that write_numbers would.
void check_numbers_writable(const std::filesystem::path& file);

/// Writes .npy, .csv or .txt, by the file's extension, atomically.
void write_numbers(const Numbers& numbers, const std::filesystem::path& file);

}  // namespace gtune
