#include "conv_winners.hpp"
#include "kernels/library/gpu_engine.hpp"

namespace gtune::library {

template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& images, const Settings& problem) {
  runtime::Cufft cufft;
#ifdef GTUNE_WITH_CUFFT
  cufft = conv::cufft();
#endif
  return for_pixel(images.pixel, [&](auto pixel) {
    using Pixel = decltype(pixel);
    return gpu_engine<Pixel, Pixel>(
        conv::Plan<Pixel>{images.width, images.height, problem.filter, problem.border, images.batch, cufft},
        conv::kWinners);
  });
}

template std::unique_ptr<Engine> on_gpu(const gtune_images&, const conv::Problem&);

}  // namespace gtune::library
