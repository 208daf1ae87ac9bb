/* Rounds of a filter, and then a curve, on GTUNE_U8 frames. */
#ifndef GTUNE_ENHANCE_H
#define GTUNE_ENHANCE_H

#include "kernels/library/gtune_common.h"

/* NOLINTBEGIN: this is C */

/* A plan's calls run one after another, from any streams and threads. Separate plans are independent. */
typedef struct gtune_enhance gtune_enhance;

typedef int gtune_curve;
enum { GTUNE_EQUALIZE, GTUNE_STRETCH, GTUNE_GAMMA, GTUNE_TABLE };

typedef struct gtune_chain {
  const gtune_filter* filter; /* NULL for the mean of five pixels. */
  gtune_border border;
  int rounds;
  gtune_curve curve;
  double gamma;               /* For GTUNE_GAMMA: 255 * (level / 255) ^ gamma. */
  const unsigned char* table; /* For GTUNE_TABLE: what each of the 256 levels becomes. */
} gtune_chain;

/* With NULL for the chain: ten rounds of the five-pixel mean, wrapping, and then equalisation. */
GTUNE_API gtune_status gtune_enhance_create(gtune_enhance** plan, const gtune_images* images,
                                            const gtune_chain* chain);

/* Any number of images in the host's memory. Waits for the result. */
GTUNE_API gtune_status gtune_enhance_run(gtune_enhance* plan, const void* in, void* out, long long frames);
/* One batch in the GPU's memory. Asynchronous on `stream`, a cudaStream_t or NULL. */
GTUNE_API gtune_status gtune_enhance_run_device(gtune_enhance* plan, const void* in, void* out, void* stream);
GTUNE_API void gtune_enhance_destroy(gtune_enhance* plan);

/* GTUNE_CARD or GTUNE_CPU; and the same in words, with the winner in use or the reason for the CPU. */
GTUNE_API gtune_device gtune_enhance_device(const gtune_enhance* plan);
GTUNE_API const char* gtune_enhance_describe(const gtune_enhance* plan);
/* Why this thread's latest failed call failed. */
GTUNE_API const char* gtune_enhance_last_error(void);

/* NOLINTEND */

#endif /* GTUNE_ENHANCE_H */
