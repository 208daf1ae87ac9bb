#include "viewer/models/content.hpp"

#include <algorithm>

namespace gtune::viewer {

std::string Content::pick(const Picks& picks, const std::string& name, std::vector<std::string> options,
                          std::size_t usual) {
  const auto picked = picks.find(name);
  const bool is_offered = picked != picks.end() && std::ranges::count(options, picked->second) > 0;
  std::string chosen = is_offered ? picked->second : options.at(usual);
  pickers.push_back({name, std::move(options), chosen});
  return chosen;
}

}  // namespace gtune::viewer
