/* 2-D convolution, as MATLAB's conv2(image, filter, 'same') defines it. */
#ifndef GTUNE_CONV_H
#define GTUNE_CONV_H

#include "kernels/library/gtune_common.h"

/* NOLINTBEGIN: this is C */

/* A plan's calls run one after another, from any streams and threads. Separate plans are independent. */
typedef struct gtune_conv gtune_conv;

/* A filter has at most 4095 taps a side and 65536 in all. */
GTUNE_API gtune_status gtune_conv_create(gtune_conv** plan, const gtune_images* images,
                                         const gtune_filter* filter, gtune_border border);

/* Any number of images in the host's memory. Waits for the result. */
GTUNE_API gtune_status gtune_conv_run(gtune_conv* plan, const void* in, void* out, long long frames);
/* One batch in the GPU's memory. Asynchronous on `stream`, a cudaStream_t or NULL. */
GTUNE_API gtune_status gtune_conv_run_device(gtune_conv* plan, const void* in, void* out, void* stream);
GTUNE_API void gtune_conv_destroy(gtune_conv* plan);

/* GTUNE_CARD or GTUNE_CPU; and the same in words, with the winner in use or the reason for the CPU. */
GTUNE_API gtune_device gtune_conv_device(const gtune_conv* plan);
GTUNE_API const char* gtune_conv_describe(const gtune_conv* plan);
/* Why this thread's latest failed call failed. */
GTUNE_API const char* gtune_conv_last_error(void);

/* NOLINTEND */

#endif /* GTUNE_CONV_H */
