#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

inline constexpr std::uint64_t kMaxImageFileBytes = std::uint64_t{4} << 30U;
/// Width x height x channels of a PNG, JPEG, PGM or BMP. An array is bounded by its file's size alone.
inline constexpr std::int64_t kMaxPictureSamples = std::int64_t{1} << 29U;

/// The shape of an image as an array: (H, W), (N, H, W), (H, W, C) or (W).
enum class Axes : std::uint8_t { kGrey, kBatch, kColour, kRow };

/// What it takes to write an image back as it came.
struct Origin {
  Axes axes = Axes::kGrey;
  bool sixteen_bit = false;  ///< Unsigned 16-bit samples, held as f32 and rounded when they are written.
  bool big_endian = false;
  bool fortran_order = false;
  int max_value = 0;  ///< The maxval of a PGM or PPM file, unless that is 255 or 65535.
};

/// A picture or an array as a batch of planes. Each colour channel, and alpha, is a plane.
struct Image {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t planes = 1;
  ElementType precision = ElementType::kU8;
  std::vector<std::byte> pixels;  ///< Plane after plane, each row-major, in the host's byte order.
  Origin origin;
};

/// The value of --axes, if it was given. Throws InputError unless it is "hwc" or "nhw".
std::optional<Axes> axes_named(const std::optional<std::string>& text);

/// Reads PNG, JPEG, PGM, PPM, BMP or .npy, told apart by content. `three_axes` says what an array's three
/// axes are, which its shape does not always tell. Throws InputError with the file and the cause.
Image read_image(const std::filesystem::path& file, std::optional<Axes> three_axes = {});

/// Throws the InputError that write_image would, so that a command can refuse before it works.
void check_writable(const Image& image, const std::filesystem::path& file);

/// Writes PNG, PGM, PPM or .npy, by the file's extension, atomically.
void write_image(const Image& image, const std::filesystem::path& file);

}  // namespace gtune
