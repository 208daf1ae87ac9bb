#include "kernels/conv/cpu/tile_loops.hpp"

namespace gtune::conv::cpu {
namespace {

template <class Pixel>
struct OneLane {
  using Vector = RealFor<Pixel>;
  static constexpr int kCount = 1;

  static Vector splat(Vector value) { return value; }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return std::fma(a, b, c); }
  static Vector widen(const std::byte* pixels) { return load_pixel<Pixel>(pixels); }
  template <int Vectors>
  static void narrow(const Vector (&sums)[Vectors], std::byte* pixels) {
    for (int v = 0; v < Vectors; ++v) store_pixel<Pixel>(sums[v], pixels + v * sizeof(Pixel));
  }
};

}  // namespace

TileKernel portable_kernel(ElementType type) { return kernel_with<OneLane>(type); }

}  // namespace gtune::conv::cpu
