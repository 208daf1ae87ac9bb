#include "tuner/images/image.hpp"

#include "common/files.hpp"
#include "tuner/images/formats.hpp"

namespace gtune {
namespace {

struct Output {
  OutputFormat format;
  std::string (*encode)(const Image&) = nullptr;
};

Image decode(std::string_view bytes, std::optional<Axes> three_axes) {
  if (bytes.empty()) throw ImageError{"it is empty"};
  if (bytes.starts_with(kPngMagic)) return decode_png(bytes);
  if (bytes.starts_with("\xff\xd8\xff")) return decode_jpeg(bytes);
  if (bytes.starts_with("BM")) return decode_bmp(bytes);
  if (bytes.starts_with(kNpyMagic)) return decode_npy(bytes, three_axes);
  if (is_pnm(bytes)) return decode_pnm(bytes);
  throw ImageError{"it is not a PNG, JPEG, PGM, PPM, BMP or .npy file; convert it to one of those"};
}

Output checked_output(const Image& image, const std::filesystem::path& file) try {
  const std::string extension = lower_case_extension(file);
  if (extension == ".npy") return {kNpyOutput, encode_npy};
  if (extension == ".png") {
    check_fits_png(image);
    return {kPngOutput, encode_png};
  }
  if (extension != ".pgm" && extension != ".ppm")
    throw ImageError{"the name must end in .png, .pgm, .ppm or .npy"};
  check_fits_pnm(image);
  return {kPnmOutput, encode_pnm};
} catch (const ImageError& error) {
  throw cannot("write", file, error.what());
}

}  // namespace

Image read_image(const std::filesystem::path& file, std::optional<Axes> three_axes) try {
  return decode(read_file(file, kMaxImageFileBytes), three_axes);
} catch (const ImageError& error) {
  throw cannot("read", file, error.what());
}

void check_writable(const Image& image, const std::filesystem::path& file) {
  check_replaceable(file, checked_output(image, file).format);
}

void write_image(const Image& image, const std::filesystem::path& file) {
  check_writable(image, file);
  write_file_atomically(file, checked_output(image, file).encode(image));
}

}  // namespace gtune
