#include "kernels/interface.hpp"

#include "kernels/smooth/family.hpp"

namespace gtune::smooth {

const Interface& interface() {
  static const Interface kInterface;
  return kInterface;
}

}  // namespace gtune::smooth
