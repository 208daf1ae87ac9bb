#include "tests/families/test_families.hpp"

#include "kernels/built_in.hpp"

namespace gtune {

Families test_families() {
  Families families = built_in_families();
  families.insert(families.end(), {&spectrum_family(), &faulty_family(), &planted_family()});
  return families;
}

}  // namespace gtune
