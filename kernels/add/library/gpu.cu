#include "add_winners.hpp"
#include "kernels/library/gpu_engine.hpp"

namespace gtune::library {

template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& images, const Settings& /*none*/) {
  return for_pixel(images.pixel, [&](auto pixel) {
    using Pixel = decltype(pixel);
    return gpu_engine<Pixel, Pixel, 2>(add::Plan<Pixel>{images.width, images.height, images.batch},
                                       add::kWinners);
  });
}

template std::unique_ptr<Engine> on_gpu(const gtune_images&, const std::nullptr_t&);

}  // namespace gtune::library
