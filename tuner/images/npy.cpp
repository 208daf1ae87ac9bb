#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/phrases.hpp"
#include "tuner/images/formats.hpp"
#include "tuner/images/npy_header.hpp"
#include "tuner/images/samples.hpp"

namespace gtune {
namespace {

/// NumPy's name for a code such as "i8", which is what its users know.
std::string dtype_name(std::string_view code) {
  constexpr std::array<std::pair<char, std::string_view>, 4> kNumbers{
      {{'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}}};
  for (const auto& [letter, kind] : kNumbers) {
    for (const int bytes : {1, 2, 4, 8, 16, 32}) {
      if (code == fmt::format("{}{}", letter, bytes)) return fmt::format("{}{}", kind, 8 * bytes);
    }
  }
  if (code == "b1") return "bool";
  return code == "O" ? "object" : fmt::format("'{}'", code);
}

void set_dtype(std::string_view descr, Image& image) {
  const std::optional<ElementType> type = type_of_dtype(descr);
  if (!type || (!is_pixel_type(*type) && type != ElementType::kU16)) {
    throw ImageError{
        fmt::format("its dtype is {}, not uint8, uint16, float16, float32 or float64; save "
                    "array.astype('float32') instead",
                    dtype_name(dtype_code(descr)))};
  }
  image.origin.sixteen_bit = type == ElementType::kU16;
  image.precision = image.origin.sixteen_bit ? ElementType::kF32 : *type;
  image.origin.big_endian = descr.starts_with('>');
}

/// Whether (a, b, c) could as well be a picture with c channels as a batch of images that are c wide.
bool may_end_in_channels(std::int64_t a, std::int64_t b, std::int64_t c) {
  constexpr std::int64_t kNarrow = 8;
  return (a == b && a > 1) || (c < b && (c < a || c <= kNarrow));
}

Axes axes_of(const std::vector<std::int64_t>& shape, std::optional<Axes> three_axes) {
  constexpr std::int64_t kMostChannels = 4;
  if (shape.size() == 1) return Axes::kRow;
  if (shape.size() == 2) return Axes::kGrey;
  if (shape.size() != 3) {
    throw ImageError{fmt::format("its shape is ({}); reshape it to (W), (H, W), (N, H, W) or (H, W, C)",
                                 fmt::join(shape, ", "))};
  }
  if (three_axes) return *three_axes;
  if (shape[2] <= kMostChannels && std::min(shape[0], shape[1]) > kMostChannels) return Axes::kColour;
  if (!may_end_in_channels(shape[0], shape[1], shape[2])) return Axes::kBatch;
  throw ImageError{fmt::format(
      "its shape, ({}), could be one picture with {} channels or {} images; give --axes hwc or --axes nhw",
      fmt::join(shape, ", "), shape[2], shape[0])};
}

struct ArrayAxis {
  std::int64_t Image::*extent;
  std::int64_t Arrangement::*step;
};

/// In the order of the array's shape.
std::vector<ArrayAxis> listed(Axes axes) {
  constexpr ArrayAxis kPlanes{&Image::planes, &Arrangement::plane_step};
  constexpr ArrayAxis kRows{&Image::height, &Arrangement::row_step};
  constexpr ArrayAxis kColumns{&Image::width, &Arrangement::column_step};
  if (axes == Axes::kRow) return {kColumns};
  if (axes == Axes::kGrey) return {kRows, kColumns};
  if (axes == Axes::kBatch) return {kPlanes, kRows, kColumns};
  return {kRows, kColumns, kPlanes};
}

Arrangement arrangement_of(const Image& image, std::vector<ArrayAxis> axes) {
  if (!image.origin.fortran_order) std::reverse(axes.begin(), axes.end());
  Arrangement arrangement{.byte_order = image.origin.big_endian ? std::endian::big : std::endian::little};
  std::int64_t step = 1;
  for (const ArrayAxis& axis : axes) {
    arrangement.*axis.step = step;
    step *= image.*axis.extent;
  }
  return arrangement;
}

void check_size(const std::vector<std::int64_t>& shape, std::uint64_t sample_bytes, std::uint64_t present) {
  const std::string text = fmt::format("({})", fmt::join(shape, ", "));
  std::uint64_t needed = sample_bytes;
  for (const std::uint64_t extent : shape) {
    if (extent == 0) throw ImageError{fmt::format("its shape, {}, has no elements", text)};
    if (extent > kMaxImageFileBytes / needed) {
      throw ImageError{
          fmt::format("its shape, {}, is above the limit of {} GiB", text, kMaxImageFileBytes >> 30U)};
    }
    needed *= extent;
  }
  check_not_truncated(present, needed);
  if (present > needed) throw ImageError{fmt::format("it holds more than one array of shape {}", text)};
}

}  // namespace

std::optional<Axes> axes_named(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (text != "hwc" && text != "nhw") throw not_a_choice("--axes", *text, std::array{"hwc", "nhw"});
  return text == "hwc" ? Axes::kColour : Axes::kBatch;
}

Image decode_npy(std::string_view bytes, std::optional<Axes> three_axes) {
  const NpyHeader header = take_npy_header(bytes);
  Image image{.height = 1, .origin = {.fortran_order = header.fortran_order}};
  set_dtype(header.descr, image);
  image.origin.axes = axes_of(header.shape, three_axes);
  check_size(header.shape, element_bytes(stored_type(image)), bytes.size());
  const std::vector<ArrayAxis> axes = listed(image.origin.axes);
  for (std::size_t i = 0; i < axes.size(); ++i) image.*axes[i].extent = header.shape[i];
  unpack_samples(bytes.data(), arrangement_of(image, axes), image);
  return image;
}

std::string encode_npy(const Image& image) {
  const bool needs_third_axis = image.origin.axes == Axes::kGrey && image.planes > 1;
  const std::vector<ArrayAxis> axes = listed(needs_third_axis ? Axes::kBatch : image.origin.axes);
  std::string samples = pack_samples(image, arrangement_of(image, axes));
  NpyHeader header{dtype_of(stored_type(image), image.origin.big_endian), image.origin.fortran_order};
  for (const ArrayAxis& axis : axes) header.shape.push_back(image.*axis.extent);
  return to_bytes(header) + std::move(samples);
}

}  // namespace gtune
