#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "tuner/images/image.hpp"

// Moves samples between a file's arrangement and an Image's planes.
namespace gtune {

/// Where a file keeps each sample. Steps count samples, and a negative one mirrors the picture.
struct Arrangement {
  std::int64_t plane_step = 0;
  std::int64_t row_step = 0;
  std::int64_t column_step = 0;
  std::int64_t first = 0;
  std::endian byte_order = std::endian::native;
};

/// Pixel after pixel, each with all its channels.
Arrangement interleaved(const Image& image, std::endian byte_order = std::endian::native);

/// An image with no pixels yet. Throws ImageError if it is empty or above kMaxPictureSamples.
Image blank_picture(std::int64_t width, std::int64_t height, std::int64_t channels, int bits);

/// The type of one sample in a file, and the size of them all.
ElementType stored_type(const Image& image);
std::size_t stored_bytes(const Image& image);

/// Fills `image.pixels` from stored_bytes(image) bytes.
void unpack_samples(const void* stored, const Arrangement& arrangement, Image& image);
std::string pack_samples(const Image& image, const Arrangement& arrangement);

/// The steps, in this order, that turn a stored picture upright.
struct Orientation {
  bool transposed = false;
  bool mirrored = false;  ///< Left to right.
  bool upside_down = false;
};

/// Precedes the TIFF structure in a JPEG, and in the PNG files of some programs.
inline constexpr std::string_view kExifTag{"Exif\0\0", 6};

/// From an EXIF block. A missing or damaged tag means upright, as in viewers.
Orientation exif_orientation(std::string_view tiff);

/// As unpack_samples, but it turns the picture upright, which may swap its width and height.
void unpack_upright(const void* stored, Arrangement arrangement, Orientation orientation, Image& image);

/// Keeps one of three equal colour planes, for pictures whose palette is all that makes them colour.
void collapse_grey(Image& image);

/// A header's unsigned field. Throws ImageError if the file ends before it.
std::uint32_t unsigned_at(std::string_view bytes, std::size_t offset, std::size_t size,
                          std::endian byte_order);

/// Throws ImageError unless `present` bytes are enough.
void check_not_truncated(std::uint64_t present, std::uint64_t needed);

}  // namespace gtune
