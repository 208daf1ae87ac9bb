#include "tuner/images/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "tuner/images/formats.hpp"

namespace gtune {
namespace {

template <class Sample>
Sample load(const void* samples, std::int64_t index) {
  Sample sample{};
  std::memcpy(&sample, static_cast<const std::byte*>(samples) + index * sizeof(Sample), sizeof(Sample));
  return sample;
}

template <class Sample>
void store(void* samples, std::int64_t index, Sample sample) {
  std::memcpy(static_cast<std::byte*>(samples) + index * sizeof(Sample), &sample, sizeof(Sample));
}

/// To or from `byte_order`, which is the same swap.
template <class Sample>
Sample reordered(Sample sample, std::endian byte_order) {
  if (byte_order == std::endian::native) return sample;
  auto bytes = std::bit_cast<std::array<std::byte, sizeof(Sample)>>(sample);
  std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<Sample>(bytes);
}

/// Calls `visit(held, stored)` with each sample's index in the Image and in the file.
template <class Visit>
void for_each_sample(const Image& image, const Arrangement& arrangement, const Visit& visit) {
  std::int64_t held = 0;
  for (std::int64_t plane = 0; plane < image.planes; ++plane) {
    for (std::int64_t row = 0; row < image.height; ++row) {
      const std::int64_t start =
          arrangement.first + plane * arrangement.plane_step + row * arrangement.row_step;
      for (std::int64_t column = 0; column < image.width; ++column) {
        visit(held++, start + column * arrangement.column_step);
      }
    }
  }
}

/// Calls `action` with a value of the Image's type and one of the file's. Floats move as bit patterns.
template <class Action>
void with_sample_types(const Image& image, const Action& action) {
  if (image.origin.sixteen_bit) return action(float{}, std::uint16_t{});
  switch (image.precision) {
    case ElementType::kU8:
      return action(std::uint8_t{}, std::uint8_t{});
    case ElementType::kF16:
      return action(std::uint16_t{}, std::uint16_t{});
    case ElementType::kF32:
      return action(std::uint32_t{}, std::uint32_t{});
    default:
      return action(std::uint64_t{}, std::uint64_t{});
  }
}

template <class Bits>
Bits to_stored(Bits bits) {
  return bits;
}

std::uint16_t to_stored(float value) {
  return value > 0 ? static_cast<std::uint16_t>(std::lround(std::min(value, 65535.0F))) : 0;
}

std::size_t sample_count(const Image& image) { return image.width * image.height * image.planes; }

}  // namespace

Arrangement interleaved(const Image& image, std::endian byte_order) {
  return {.plane_step = 1,
          .row_step = image.width * image.planes,
          .column_step = image.planes,
          .byte_order = byte_order};
}

Image blank_picture(std::int64_t width, std::int64_t height, std::int64_t channels, int bits) {
  if (width < 1 || height < 1) throw ImageError{fmt::format("its size, {}x{}, has no pixels", width, height)};
  if (width > kMaxPictureSamples / channels / height) {
    throw ImageError{fmt::format("{}x{}x{} is above the limit of {} samples for a picture; use .npy", width,
                                 height, channels, kMaxPictureSamples)};
  }
  return {.width = width,
          .height = height,
          .planes = channels,
          .precision = bits > 8 ? ElementType::kF32 : ElementType::kU8,
          .origin = {.axes = channels == 1 ? Axes::kGrey : Axes::kColour, .sixteen_bit = bits > 8}};
}

ElementType stored_type(const Image& image) {
  return image.origin.sixteen_bit ? ElementType::kU16 : image.precision;
}

std::size_t stored_bytes(const Image& image) {
  return sample_count(image) * element_bytes(stored_type(image));
}

void unpack_samples(const void* stored, const Arrangement& arrangement, Image& image) {
  image.pixels.resize(sample_count(image) * element_bytes(image.precision));
  with_sample_types(image, [&]<class Held, class Stored>(Held, Stored) {
    for_each_sample(image, arrangement, [&](std::int64_t to, std::int64_t from) {
      store<Held>(image.pixels.data(), to, reordered(load<Stored>(stored, from), arrangement.byte_order));
    });
  });
}

std::string pack_samples(const Image& image, const Arrangement& arrangement) {
  if (image.pixels.size() != sample_count(image) * element_bytes(image.precision) ||
      (image.origin.sixteen_bit && image.precision != ElementType::kF32)) {
    throw std::invalid_argument{"an image's pixels do not match its size and precision"};
  }
  std::string stored(stored_bytes(image), '\0');
  with_sample_types(image, [&]<class Held, class Stored>(Held, Stored) {
    for_each_sample(image, arrangement, [&](std::int64_t from, std::int64_t to) {
      const Stored sample = to_stored(load<Held>(image.pixels.data(), from));
      store(stored.data(), to, reordered(sample, arrangement.byte_order));
    });
  });
  return stored;
}

Orientation exif_orientation(std::string_view tiff) {
  constexpr unsigned kOrientationTag = 0x0112;
  constexpr std::size_t kEntryBytes = 12;
  constexpr std::array<Orientation, 8> kByValue{{{false, false, false},
                                                 {false, true, false},
                                                 {false, true, true},
                                                 {false, false, true},
                                                 {true, false, false},
                                                 {true, true, false},
                                                 {true, true, true},
                                                 {true, false, true}}};
  if (tiff.starts_with(kExifTag)) tiff.remove_prefix(kExifTag.size());
  const std::endian order = tiff.starts_with("MM") ? std::endian::big : std::endian::little;
  const auto field = [&](std::size_t at, std::size_t size) -> std::size_t {
    return at + size <= tiff.size() ? unsigned_at(tiff, at, size, order) : 0;
  };
  const std::size_t directory = field(4, 4);
  for (std::size_t entry = 0; entry < field(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + entry * kEntryBytes;
    const std::size_t value = field(at + 8, 2);
    if (field(at, 2) == kOrientationTag && value >= 1 && value <= kByValue.size())
      return kByValue.at(value - 1);
  }
  return {};
}

void unpack_upright(const void* stored, Arrangement arrangement, Orientation orientation, Image& image) {
  if (orientation.transposed) {
    std::swap(image.width, image.height);
    std::swap(arrangement.row_step, arrangement.column_step);
  }
  const auto reverse = [&](std::int64_t& step, std::int64_t extent) {
    arrangement.first += step * (extent - 1);
    step = -step;
  };
  if (orientation.mirrored) reverse(arrangement.column_step, image.width);
  if (orientation.upside_down) reverse(arrangement.row_step, image.height);
  unpack_samples(stored, arrangement, image);
}

void collapse_grey(Image& image) {
  if (image.planes < 3) return;
  const auto plane = [&](std::int64_t index) {
    return image.pixels.begin() + index * image.width * image.height;
  };
  if (!std::equal(plane(0), plane(2), plane(1))) return;
  image.pixels.erase(plane(1), plane(3));
  image.planes -= 2;
  if (image.planes == 1) image.origin.axes = Axes::kGrey;
}

std::uint32_t unsigned_at(std::string_view bytes, std::size_t offset, std::size_t size,
                          std::endian byte_order) {
  check_not_truncated(bytes.size(), offset + size);
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t next = byte_order == std::endian::big ? i : size - 1 - i;
    value = value << 8U | static_cast<unsigned char>(bytes[offset + next]);
  }
  return value;
}

void check_not_truncated(std::uint64_t present, std::uint64_t needed) {
  if (present >= needed) return;
  throw ImageError{
      fmt::format("it is truncated (by its header, {} or more bytes are missing)", needed - present)};
}

}  // namespace gtune
