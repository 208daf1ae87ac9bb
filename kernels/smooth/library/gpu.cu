#include "kernels/library/gpu_engine.hpp"
#include "smooth_winners.hpp"

namespace gtune::library {

template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& images, const Settings& problem) {
  const auto rounding = problem.arithmetic == smooth::Arithmetic::kMatlabU8 ? smooth::Rounding::kMatlab
                                                                            : smooth::Rounding::kNearest;
  return for_pixel(images.pixel, [&](auto pixel) {
    using Pixel = decltype(pixel);
    return gpu_engine<Pixel, Pixel>(
        smooth::Plan<Pixel>{images.width, images.height, problem.rounds, images.batch, rounding},
        smooth::kWinners);
  });
}

template std::unique_ptr<Engine> on_gpu(const gtune_images&, const smooth::Problem&);

}  // namespace gtune::library
