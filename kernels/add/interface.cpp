#include "kernels/interface.hpp"

#include "kernels/add/family.hpp"

namespace gtune::add {

const Interface& interface() {
  static const Interface kInterface;
  return kInterface;
}

}  // namespace gtune::add
