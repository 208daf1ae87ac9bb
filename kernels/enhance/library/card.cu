#include "enhance_winners.hpp"
#include "kernels/library/card_engine.hpp"

namespace gtune::library {

template <class Settings>
std::unique_ptr<Engine> on_card(const gtune_images& images, const Settings& chain) {
  require_card();
  return card_engine<unsigned char, unsigned char>(
      enhance::Plan{images.width, images.height, chain, images.batch}, enhance::kWinners);
}

template std::unique_ptr<Engine> on_card(const gtune_images&, const enhance::Chain&);

}  // namespace gtune::library
