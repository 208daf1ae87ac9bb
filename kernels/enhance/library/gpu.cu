#include "enhance_winners.hpp"
#include "kernels/library/gpu_engine.hpp"

namespace gtune::library {

template <class Settings>
std::unique_ptr<Engine> on_gpu(const gtune_images& images, const Settings& chain) {
  require_gpu();
  return gpu_engine<unsigned char, unsigned char>(
      enhance::Plan{images.width, images.height, chain, images.batch}, enhance::kWinners);
}

template std::unique_ptr<Engine> on_gpu(const gtune_images&, const enhance::Chain&);

}  // namespace gtune::library
