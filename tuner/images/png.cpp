#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <csetjmp>

#include "tuner/images/formats.hpp"
#include "tuner/images/samples.hpp"

// libpng rather than stb, which ignores checksums and cannot write 16 bits.
namespace gtune {
namespace {

/// Owns libpng's state and turns its errors, which are long jumps, into exceptions.
class Codec {
 public:
  enum class Direction : std::uint8_t { kRead, kWrite };

  explicit Codec(Direction direction) : direction_{direction} {
    const auto create = direction == Direction::kRead ? png_create_read_struct : png_create_write_struct;
    png_ = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    info_ = png_create_info_struct(png_);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // blank_picture sets the limit.
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  ~Codec() {
    if (direction_ == Direction::kRead) {
      png_destroy_read_struct(&png_, &info_, nullptr);
    } else {
      png_destroy_write_struct(&png_, &info_);
    }
  }

  /// An error jumps over `calls`, so it must create nothing that has a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (info_ == nullptr) throw std::bad_alloc{};
    if (setjmp(png_jmpbuf(png_)) != 0) throw ImageError{fmt::format("it is a damaged PNG ({})", error_)};
    calls(png_, info_);
  }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    static_cast<Codec*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  Direction direction_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::string error_;
};

void take_bytes(png_structp png, png_bytep destination, std::size_t count) {
  auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (unread.size() < count) png_error(png, "truncated");
  std::copy_n(unread.begin(), count, destination);
  unread.remove_prefix(count);
}

void append_bytes(png_structp png, png_bytep source, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(source, source + count);
}

png_bytep row_of(std::string& samples, const Image& image, std::int64_t row) {
  return reinterpret_cast<png_bytep>(samples.data()) + row * (samples.size() / image.height);
}

/// Runs before libpng allocates memory for the size that the header claims.
void check_size(png_structp png, png_infop info, std::size_t file_bytes) {
  constexpr std::size_t kBestDeflateRatio = 1032;
  const std::size_t height = png_get_image_height(png, info);
  blank_picture(png_get_image_width(png, info), static_cast<std::int64_t>(height),
                png_get_channels(png, info), 8);
  check_not_truncated(file_bytes, png_get_rowbytes(png, info) * height / kBestDeflateRatio);
}

/// The eXIf chunk may come before or after the pixels.
Orientation orientation_in(std::string_view png) {
  constexpr std::size_t kSignatureBytes = 8;
  constexpr std::size_t kFramingBytes = 12;  // A chunk's length, type and checksum.
  for (std::size_t at = kSignatureBytes;
       at + kFramingBytes <= png.size() && png.substr(at + 4, 4) != "IEND";) {
    const std::size_t length = unsigned_at(png, at, 4, std::endian::big);
    if (png.substr(at + 4, 4) == "eXIf") return exif_orientation(png.substr(at + 8, length));
    at += kFramingBytes + length;
  }
  return {};
}

}  // namespace

Image decode_png(std::string_view bytes) {
  Codec codec{Codec::Direction::kRead};
  std::string_view unread = bytes;
  bool has_palette = false;
  int passes = 1;
  Image image;
  codec.run([&](png_structp png, png_infop info) {
    png_set_read_fn(png, &unread, take_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Skips text and colour profiles.
    png_read_info(png, info);
    check_size(png, info, bytes.size());
    has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    png_set_expand(png);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image = blank_picture(png_get_image_width(png, info), png_get_image_height(png, info),
                          png_get_channels(png, info), png_get_bit_depth(png, info));
  });

  std::string samples(stored_bytes(image), '\0');
  codec.run([&](png_structp png, png_infop /*info*/) {
    for (int pass = 0; pass < passes; ++pass) {
      for (std::int64_t row = 0; row < image.height; ++row)
        png_read_row(png, row_of(samples, image, row), nullptr);
    }
    png_read_end(png, nullptr);
  });
  unpack_upright(samples.data(), interleaved(image, std::endian::big), orientation_in(bytes), image);
  if (has_palette) collapse_grey(image);
  return image;
}

void check_fits_png(const Image& image) {
  if (image.precision != ElementType::kU8 && !image.origin.sixteen_bit) {
    throw ImageError{fmt::format("PNG cannot hold {} data; write .npy instead", name(image.precision))};
  }
  if (image.origin.axes == Axes::kColour && image.planes > 4)
    throw ImageError{fmt::format("PNG cannot hold {} channels; write .npy instead", image.planes)};
  if (image.origin.axes != Axes::kColour && image.planes > 1) {
    throw ImageError{fmt::format("PNG cannot hold a batch of {} images; write .npy instead", image.planes)};
  }
  blank_picture(image.width, image.height, image.planes, 8);
}

std::string encode_png(const Image& image) {
  constexpr std::array kColourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGB_ALPHA};
  std::string samples = pack_samples(image, interleaved(image, std::endian::big));
  std::string bytes;
  Codec{Codec::Direction::kWrite}.run([&](png_structp png, png_infop info) {
    png_set_write_fn(png, &bytes, append_bytes, [](png_structp) {});
    png_set_IHDR(png, info, image.width, image.height, image.origin.sixteen_bit ? 16 : 8,
                 kColourTypes.at(image.planes - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (std::int64_t row = 0; row < image.height; ++row) png_write_row(png, row_of(samples, image, row));
    png_write_end(png, nullptr);
  });
  return bytes;
}

}  // namespace gtune
