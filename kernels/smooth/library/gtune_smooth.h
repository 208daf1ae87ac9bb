/* Rounds of (centre + left + right + up + down) / 5, wrapping at the edges. */
#ifndef GTUNE_SMOOTH_H
#define GTUNE_SMOOTH_H

#include "kernels/library/gtune_common.h"

/* NOLINTBEGIN: this is C */

/* A plan's calls run one after another, from any streams and threads. Separate plans are independent. */
typedef struct gtune_smooth gtune_smooth;

/* For GTUNE_U8: (sum + 2) / 5, or with the sum saturated at 255 first, as MATLAB's uint8 does. */
typedef int gtune_rounding;
enum { GTUNE_ROUND_NEAREST, GTUNE_ROUND_MATLAB };

GTUNE_API gtune_status gtune_smooth_create(gtune_smooth** plan, const gtune_images* images, int rounds,
                                           gtune_rounding rounding);

/* Any number of images in the host's memory. Waits for the result. */
GTUNE_API gtune_status gtune_smooth_run(gtune_smooth* plan, const void* in, void* out, long long frames);
/* One batch in the GPU's memory. Asynchronous on `stream`, a cudaStream_t or NULL. */
GTUNE_API gtune_status gtune_smooth_run_device(gtune_smooth* plan, const void* in, void* out, void* stream);
GTUNE_API void gtune_smooth_destroy(gtune_smooth* plan);

/* GTUNE_CARD or GTUNE_CPU; and the same in words, with the winner in use or the reason for the CPU. */
GTUNE_API gtune_device gtune_smooth_device(const gtune_smooth* plan);
GTUNE_API const char* gtune_smooth_describe(const gtune_smooth* plan);
/* Why this thread's latest failed call failed. */
GTUNE_API const char* gtune_smooth_last_error(void);

/* NOLINTEND */

#endif /* GTUNE_SMOOTH_H */
