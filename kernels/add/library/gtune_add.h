/* out = a + b. GTUNE_U8 saturates at 255. */
#ifndef GTUNE_ADD_H
#define GTUNE_ADD_H

#include "kernels/library/gtune_common.h"

/* NOLINTBEGIN: this is C */

/* A plan's calls run one after another, from any streams and threads. Separate plans are independent. */
typedef struct gtune_add gtune_add;

GTUNE_API gtune_status gtune_add_create(gtune_add** plan, const gtune_images* images);

/* Any number of images in the host's memory. Waits for the result. */
GTUNE_API gtune_status gtune_add_run(gtune_add* plan, const void* a, const void* b, void* out,
                                     long long frames);
/* One batch in the GPU's memory. Asynchronous on `stream`, a cudaStream_t or NULL. */
GTUNE_API gtune_status gtune_add_run_device(gtune_add* plan, const void* a, const void* b, void* out,
                                            void* stream);
GTUNE_API void gtune_add_destroy(gtune_add* plan);

/* GTUNE_CARD or GTUNE_CPU; and the same in words, with the winner in use or the reason for the CPU. */
GTUNE_API gtune_device gtune_add_device(const gtune_add* plan);
GTUNE_API const char* gtune_add_describe(const gtune_add* plan);
/* Why this thread's latest failed call failed. */
GTUNE_API const char* gtune_add_last_error(void);

/* NOLINTEND */

#endif /* GTUNE_ADD_H */
