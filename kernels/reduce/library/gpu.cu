#include "kernels/library/gpu_engine.hpp"
#include "reduce_winners.hpp"

namespace gtune::library {

template <class Pixel, reduce::Op Which>
std::unique_ptr<Engine> reducing(const gtune_images& images, reduce::Determinism determinism) {
  return gpu_engine<Pixel, reduce::ResultOf<Pixel, Which>>(
      reduce::Plan<Pixel, Which>{images.width, images.height, images.batch, determinism}, reduce::kWinners);
}

template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& images, const Settings& settings) {
  using reduce::Op;
  const auto determinism = settings.second ? reduce::Determinism::kOn : reduce::Determinism::kOff;
  return for_pixel(images.pixel, [&](auto pixel) {
    using Pixel = decltype(pixel);
    if (settings.first == Op::kSum) return reducing<Pixel, Op::kSum>(images, determinism);
    if (settings.first == Op::kMin) return reducing<Pixel, Op::kMin>(images, determinism);
    return reducing<Pixel, Op::kMax>(images, determinism);
  });
}

template std::unique_ptr<Engine> on_gpu(const gtune_images&, const std::pair<reduce::Op, bool>&);

}  // namespace gtune::library
