#include "kernels/interface.hpp"

#include "kernels/enhance/family.hpp"

namespace gtune::enhance {

const Interface& interface() {
  static const Interface kInterface;
  return kInterface;
}

}  // namespace gtune::enhance
