#include "tuner/images/filtering.hpp"

#include <algorithm>
#include <utility>

#include "common/phrases.hpp"

namespace gtune {
namespace {

std::string shape_in_words(const Image& image) {
  return fmt::format("{} {}x{} in {}", type_name(image), image.width, image.height,
                     counted(image.planes, "plane"));
}

std::size_t plane_bytes(const Image& image) {
  return static_cast<std::size_t>(image.width * image.height) * element_bytes(image.precision);
}

bool has_opaque_alpha(const Image& image) {
  if (!traits_of(image).has_alpha) return false;
  const auto alpha = std::span{image.pixels}.last(plane_bytes(image));
  for (std::size_t i = 0; i < static_cast<std::size_t>(image.width * image.height); ++i) {
    if (element_at(alpha.data(), image.precision, i) != (image.origin.sixteen_bit ? 65535 : 255))
      return false;
  }
  return true;
}

}  // namespace

std::string type_name(const Image& image) {
  return image.origin.sixteen_bit ? "16-bit" : std::string{name(image.precision)};
}

DataTraits traits_of(const Image& image) {
  const bool has_channels = image.origin.axes == Axes::kColour;
  const bool is_integer = image.precision == ElementType::kU8 || image.origin.sixteen_bit;
  return {.is_one_dimensional = image.origin.axes == Axes::kRow,
          .has_channels = has_channels,
          .has_alpha = has_channels && is_integer && (image.planes == 2 || image.planes == 4),
          .max_value = image.origin.max_value};
}

void require_alike(const std::string& first_file, const Image& first, const std::string& second_file,
                   const Image& second) {
  if (shape_in_words(first) == shape_in_words(second)) return;
  throw InputError{fmt::format("{} is {}, but {} is {}", first_file, shape_in_words(first), second_file,
                               shape_in_words(second))};
}

void widen_for_sums(Image& image) {
  if (image.origin.sixteen_bit)
    image.pixels =
        convert(image.pixels, std::exchange(image.precision, ElementType::kF64), ElementType::kF64);
}

std::span<const std::byte> planes_to_filter(const Image& image, const Adaptation& adaptation) {
  return std::span{image.pixels}.first(plane_bytes(image) *
                                       static_cast<std::size_t>(adaptation.workload.batch));
}

void take_result(Image& image, const Adaptation& adaptation, Bytes result) {
  if (adaptation.finish) adaptation.finish(result);
  if (has_opaque_alpha(image)) result.resize(image.pixels.size() - plane_bytes(image));
  std::ranges::copy(result, image.pixels.begin());
  if (adaptation.uses_full_range) image.origin.max_value = 0;
}

}  // namespace gtune
