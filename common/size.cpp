#include "common/size.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>

#include "common/text.hpp"

namespace gtune {

std::int64_t elements_in(const Shape& shape) {
  std::int64_t product = 1;
  for (const std::int64_t length : shape) {
    if (__builtin_mul_overflow(product, length, &product)) return std::numeric_limits<std::int64_t>::max();
  }
  return product;
}

std::int64_t Size::length_at(std::size_t position) const {
  if (position < axes_.size()) return axes_[position].length;
  return is_known() ? 1 : 0;
}

std::optional<std::int64_t> Size::length_of(std::string_view axis) const {
  const auto found = std::ranges::find(axes_, axis, &Axis::name);
  return found != axes_.end() ? std::optional{found->length} : std::nullopt;
}

bool Size::set_length(std::string_view axis, std::int64_t length) {
  const auto found = std::ranges::find(axes_, axis, &Axis::name);
  if (found != axes_.end()) found->length = length;
  return found != axes_.end();
}

Shape Size::shape() const {
  Shape lengths;
  for (const Axis& axis : axes_) lengths.push_back(axis.length);
  return lengths;
}

std::string to_text(const Size& size) {
  std::string text;
  for (const Axis& axis : size.axes()) text += (text.empty() ? "" : "x") + std::to_string(axis.length);
  return text;
}

std::optional<Shape> shape_named(std::string_view text) {
  static const std::map<std::string, Shape> kNamed{{"720p", {1280, 720}},   {"1080p", {1920, 1080}},
                                                   {"1440p", {2560, 1440}}, {"2160p", {3840, 2160}},
                                                   {"4k", {3840, 2160}},    {"8k", {7680, 4320}}};
  const std::string lower = lower_case(text);
  if (kNamed.contains(lower)) return kNamed.at(lower);
  Shape shape;
  const char* const end = lower.data() + lower.size();
  for (const char* next = lower.data(); shape.size() < kMaxAxes;) {
    const auto [rest, error] = std::from_chars(next, end, shape.emplace_back());
    if (error != std::errc{} || (rest != end && *rest != 'x')) break;
    if (rest == end) return shape;
    next = rest + 1;
  }
  return std::nullopt;
}

std::optional<Size> size_of(const Shape& shape, const std::vector<std::string>& axes) {
  for (std::size_t i = axes.size(); i < shape.size(); ++i) {
    if (shape[i] != 1) return std::nullopt;
  }
  std::vector<Axis> named;
  for (std::size_t i = 0; i < axes.size(); ++i) named.push_back({axes[i], i < shape.size() ? shape[i] : 1});
  return Size{std::move(named)};
}

}  // namespace gtune
