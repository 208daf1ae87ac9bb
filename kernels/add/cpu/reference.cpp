#include "kernels/add/cpu/reference.hpp"

namespace gtune::add {

void reference(ElementType precision, const std::byte* a, const std::byte* b, std::byte* c,
               std::size_t count) {
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i)
    set_element(c, precision, i, element_at(a, precision, i) + element_at(b, precision, i));
}

}  // namespace gtune::add
