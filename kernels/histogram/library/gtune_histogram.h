/* 256 counts, each a uint32_t, for every GTUNE_U8 image. */
#ifndef GTUNE_HISTOGRAM_H
#define GTUNE_HISTOGRAM_H

#include "kernels/library/gtune_common.h"

/* NOLINTBEGIN: this is C */

/* A plan's calls run one after another, from any streams and threads. Separate plans are independent. */
typedef struct gtune_histogram gtune_histogram;

GTUNE_API gtune_status gtune_histogram_create(gtune_histogram** plan, const gtune_images* images);

/* Any number of images in the host's memory. Waits for the result. */
GTUNE_API gtune_status gtune_histogram_run(gtune_histogram* plan, const void* in, void* counts,
                                           long long frames);
/* One batch in the GPU's memory. Asynchronous on `stream`, a cudaStream_t or NULL. */
GTUNE_API gtune_status gtune_histogram_run_device(gtune_histogram* plan, const void* in, void* counts,
                                                  void* stream);
GTUNE_API void gtune_histogram_destroy(gtune_histogram* plan);

/* GTUNE_CARD or GTUNE_CPU; and the same in words, with the winner in use or the reason for the CPU. */
GTUNE_API gtune_device gtune_histogram_device(const gtune_histogram* plan);
GTUNE_API const char* gtune_histogram_describe(const gtune_histogram* plan);
/* Why this thread's latest failed call failed. */
GTUNE_API const char* gtune_histogram_last_error(void);

/* NOLINTEND */

#endif /* GTUNE_HISTOGRAM_H */
