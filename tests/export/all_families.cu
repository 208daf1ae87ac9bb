// Every family's header in one source file. That it compiles and links without a warning is the test.
#include "add_tuned.h"
#include "conv_tuned.h"
#include "enhance_tuned.h"
#include "histogram_tuned.h"
#include "reduce_tuned.h"
#include "smooth_tuned.h"

int main() {
  const gtune::add::Plan<unsigned char> add{8, 8};
  const gtune::reduce::Plan<unsigned char> sum{8, 8};
  return add.status() == sum.status() ? 0 : 1;
}
