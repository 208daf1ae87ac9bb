#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtune {

/// The lengths of an array. The first varies fastest in memory, as an image's width does.
using Shape = std::vector<std::int64_t>;

/// The product of the lengths. It saturates, so that a range check sees an overflow.
std::int64_t elements_in(const Shape& shape);

struct Axis {
  std::string name;
  std::int64_t length = 1;

  auto operator<=>(const Axis&) const = default;
};

constexpr std::size_t kMaxAxes = 8;

/// A workload's named axes, in the order of a Shape.
class Size {
 public:
  /// A Size without axes means that the size is unknown.
  Size() = default;
  Size(std::int64_t width, std::int64_t height) : axes_{{"width", width}, {"height", height}} {}
  explicit Size(std::vector<Axis> axes) : axes_{std::move(axes)} {}

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] bool is_known() const { return !axes_.empty(); }
  /// Whether its axes are just a width and a height.
  [[nodiscard]] bool is_image() const { return *this == Size{width(), height()}; }

  /// The length of the first axis, whatever its name. It is 0 if the size is not known.
  [[nodiscard]] std::int64_t width() const { return length_at(0); }
  [[nodiscard]] std::int64_t height() const { return length_at(1); }
  /// An axis past the last has the length 1.
  [[nodiscard]] std::int64_t length_at(std::size_t position) const;
  [[nodiscard]] std::optional<std::int64_t> length_of(std::string_view axis) const;
  /// False if there is no such axis.
  bool set_length(std::string_view axis, std::int64_t length);

  [[nodiscard]] Shape shape() const;
  [[nodiscard]] std::int64_t elements() const { return elements_in(shape()); }

  auto operator<=>(const Size&) const = default;

 private:
  std::vector<Axis> axes_;
};

/// "1920x1080", "64x64x64"
std::string to_text(const Size& size);

/// Reads "4096", "1920x1080", "64x64x64" or a name such as "4k", in either case.
std::optional<Shape> shape_named(std::string_view text);

/// Names the lengths of `shape` by `axes`. Missing lengths are 1. Returns nothing if a length other than 1 is
/// left over.
std::optional<Size> size_of(const Shape& shape, const std::vector<std::string>& axes);

}  // namespace gtune
