/* All families' static libraries in one C program. */
#include <stdio.h>

#include "gtune_add.h"
#include "gtune_conv.h"
#include "gtune_enhance.h"
#include "gtune_histogram.h"
#include "gtune_reduce.h"
#include "gtune_smooth.h"

int main(void) {
  const gtune_images images = {.width = 4, .height = 1, .pixel = GTUNE_U8};
  const unsigned char in[4] = {1, 2, 3, 4};
  const double taps[2] = {1, 10};
  const gtune_filter filter = {2, 1, taps};
  unsigned char a[4], b[4];
  unsigned counts[256];
  unsigned long long sum = 0;
  gtune_conv* conv;
  gtune_add* add;
  gtune_reduce* reduce;
  gtune_histogram* histogram;
  gtune_smooth* smooth;
  gtune_enhance* enhance;
  if (gtune_conv_create(&conv, &images, &filter, GTUNE_BORDER_ZERO) || gtune_add_create(&add, &images) ||
      gtune_reduce_create(&reduce, &images, GTUNE_SUM, 0) || gtune_histogram_create(&histogram, &images) ||
      gtune_smooth_create(&smooth, &images, 0, GTUNE_ROUND_NEAREST) ||
      gtune_enhance_create(&enhance, &images, NULL) || gtune_conv_run(conv, in, a, 1) ||
      gtune_add_run(add, in, a, b, 1) || gtune_smooth_run(smooth, b, a, 1) ||
      gtune_reduce_run(reduce, a, &sum, 1) || gtune_histogram_run(histogram, a, counts, 1) ||
      gtune_enhance_run(enhance, a, b, 1)) {
    puts("a call failed");
    return 1;
  }
  /* 13, 25, 37 and 44 */
  printf("The sum is %llu, by %s.\n", sum, gtune_reduce_describe(reduce));
  return sum == 119 && counts[25] == 1 ? 0 : 1;
}
