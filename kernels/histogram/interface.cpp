#include "kernels/interface.hpp"

#include "kernels/histogram/family.hpp"

namespace gtune::histogram {

const Interface& interface() {
  static const Interface kInterface;
  return kInterface;
}

}  // namespace gtune::histogram
