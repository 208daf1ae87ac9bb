#include "kernels/interface.hpp"

#include "kernels/reduce/family.hpp"

namespace gtune::reduce {

const Interface& interface() {
  static const Interface kInterface;
  return kInterface;
}

}  // namespace gtune::reduce
