/* One result for each image: its sum, minimum or maximum. A sum of GTUNE_U8 is a uint64_t, and one of
 * GTUNE_F16 a float. The others have the pixel's type. Any NaN gives NaN. */
#ifndef GTUNE_REDUCE_H
#define GTUNE_REDUCE_H

#include "kernels/library/gtune_common.h"

/* NOLINTBEGIN: this is C */

/* A plan's calls run one after another, from any streams and threads. Separate plans are independent. */
typedef struct gtune_reduce gtune_reduce;

typedef int gtune_op;
enum { GTUNE_SUM, GTUNE_MIN, GTUNE_MAX };

/* If `deterministic` is not 0, a sum has the same bits in every run. */
GTUNE_API gtune_status gtune_reduce_create(gtune_reduce** plan, const gtune_images* images, gtune_op op,
                                           int deterministic);

/* Any number of images in the host's memory. Waits for the result. */
GTUNE_API gtune_status gtune_reduce_run(gtune_reduce* plan, const void* in, void* out, long long frames);
/* One batch in the GPU's memory. Asynchronous on `stream`, a cudaStream_t or NULL. */
GTUNE_API gtune_status gtune_reduce_run_device(gtune_reduce* plan, const void* in, void* out, void* stream);
GTUNE_API void gtune_reduce_destroy(gtune_reduce* plan);

/* GTUNE_CARD or GTUNE_CPU; and the same in words, with the winner in use or the reason for the CPU. */
GTUNE_API gtune_device gtune_reduce_device(const gtune_reduce* plan);
GTUNE_API const char* gtune_reduce_describe(const gtune_reduce* plan);
/* Why this thread's latest failed call failed. */
GTUNE_API const char* gtune_reduce_last_error(void);

/* NOLINTEND */

#endif /* GTUNE_REDUCE_H */
