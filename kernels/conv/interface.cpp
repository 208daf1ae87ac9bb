#include "kernels/interface.hpp"

#include "kernels/conv/family.hpp"

namespace gtune::conv {

const Interface& interface() {
  static const Interface kInterface;
  return kInterface;
}

}  // namespace gtune::conv
