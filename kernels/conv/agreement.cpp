// Whether a winner computes what the default does. Most variants take the same sums in the same order, but
// two passes and an FFT round differently, and an FFT mixes pixels that the filter does not reach.
#include <cstring>

#include "kernels/conv/family.hpp"

namespace gtune::conv {
namespace {

/// An FFT's error is about 2^-23 of the brightest pixel in f32. That is 2^-15 of a pixel this much darker.
constexpr int kOctavesOfFft = 8;
/// FFT variants only win on filters that are several times as wide as this.
constexpr int kBlockSide = 8;

/// Whether products of this magnitude with the taps, and their sum over a tile, stay in f32's normal range.
bool is_moderate(double magnitude) { return magnitude == 0 || (magnitude >= 0x1p-40 && magnitude <= 0x1p40); }

/// Whether each output depends on many pixels, so that one dark pixel does not make it dark.
bool is_spread(const Filter& filter) {
  const double most = gain_of(filter) / 16;
  return std::ranges::all_of(filter.taps, [most](double tap) { return std::abs(tap) <= most; });
}

/// The bits of floats without their signs. They sort as the magnitudes do, with infinity and NaN last, and
/// compare much faster than converted halves would.
template <class Bits>
class Magnitudes {
 public:
  Magnitudes(const Problem& problem, const std::byte* image) : problem_{problem}, image_{image} {
    for (std::int64_t i = 0; i < std::int64_t{problem.width} * problem.height; ++i) {
      largest_ = std::max(largest_, at(i));
      smallest_ = std::min(smallest_, at(i));
    }
  }

  [[nodiscard]] double largest() const {
    return element_at(reinterpret_cast<const std::byte*>(&largest_), static_cast<ElementType>(problem_.type),
                      0);
  }

  /// Whether no output is so dark that an FFT's error would show in it. Zeros count as dark.
  [[nodiscard]] bool suit_fft() const {
    if (largest_ == 0 || smallest_ >= least_bright()) return true;
    if (!is_spread(problem_.filter)) return false;
    for (int top = 0; top < problem_.height; top += kBlockSide) {
      for (int left = 0; left < problem_.width; left += kBlockSide) {
        if (is_mostly_dark(left, top)) return false;
      }
    }
    return true;
  }

 private:
  [[nodiscard]] Bits at(std::int64_t index) const {
    Bits bits = 0;
    std::memcpy(&bits, image_ + index * sizeof bits, sizeof bits);
    return bits & (std::numeric_limits<Bits>::max() >> 1U);
  }

  [[nodiscard]] Bits least_bright() const {
    constexpr unsigned kFractionBits = sizeof(Bits) == 2 ? 10 : sizeof(Bits) == 4 ? 23 : 52;
    constexpr Bits kRange = Bits{kOctavesOfFft} << kFractionBits;
    return largest_ > kRange ? largest_ - kRange : 1;
  }

  /// The last block of a row or a column overlaps its neighbour, so that none is a sliver.
  [[nodiscard]] bool is_mostly_dark(int left, int top) const {
    const int right = std::min(left + kBlockSide, problem_.width);
    const int bottom = std::min(top + kBlockSide, problem_.height);
    const Bits bright = least_bright();
    int balance = 0;
    for (std::int64_t y = std::max(bottom - kBlockSide, 0); y < bottom; ++y) {
      for (int x = std::max(right - kBlockSide, 0); x < right; ++x)
        balance += at(y * problem_.width + x) < bright ? 1 : -1;
    }
    return balance > 0;
  }

  const Problem& problem_;
  const std::byte* image_;
  Bits largest_ = 0;
  Bits smallest_ = std::numeric_limits<Bits>::max();
};

template <class Bits>
bool are_harmless(const Problem& problem, bool for_fft, std::span<const std::byte> images) {
  for (std::size_t at = 0; at < images.size(); at += image_bytes(problem)) {
    const Magnitudes<Bits> magnitudes{problem, &images[at]};
    if (!is_moderate(magnitudes.largest()) || (for_fft && !magnitudes.suit_fft())) return false;
  }
  return true;
}

}  // namespace

bool agrees_with_default(const Problem& problem, const Tuning& tuning, std::span<const std::byte> images) {
  const bool is_fft = tuning.variant == Variant::kFft;
  const auto has_two_passes = [](const Tuning& one) { return one.variant == Variant::kSeparable; };
  if (!is_fft && has_two_passes(tuning) == has_two_passes(default_tuning(problem))) return true;
  // A different order of rounding moves a byte that lies near a tie by a whole level.
  if (problem.type == ElementType::kU8 || !is_moderate(gain_of(problem.filter))) return false;
  if (problem.type == ElementType::kF16) return are_harmless<std::uint16_t>(problem, is_fft, images);
  if (problem.type == ElementType::kF32) return are_harmless<std::uint32_t>(problem, is_fft, images);
  return are_harmless<std::uint64_t>(problem, is_fft, images);
}

}  // namespace gtune::conv
