#include "histogram_winners.hpp"
#include "kernels/library/gpu_engine.hpp"

namespace gtune::library {

template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& images, const Settings& content) {
  require_gpu();
  return gpu_engine<unsigned char, unsigned>(
      histogram::Plan{images.width, images.height, images.batch, content}, histogram::kWinners);
}

template std::unique_ptr<Engine> on_gpu(const gtune_images&, const histogram::Content&);

}  // namespace gtune::library
