/* What the libraries of all families share. */
#ifndef GTUNE_COMMON_H
#define GTUNE_COMMON_H

/* NOLINTBEGIN: this is C */

/* After a failure, the family's last_error() gives the cause. */
typedef int gtune_status;
enum { GTUNE_OK, GTUNE_INVALID_ARGUMENT, GTUNE_OUT_OF_MEMORY, GTUNE_NO_CARD, GTUNE_FAILED };

typedef int gtune_pixel;
enum { GTUNE_U8, GTUNE_F16, GTUNE_F32, GTUNE_F64 };

/* The GPU is the calling thread's current one. */
typedef int gtune_device;
enum { GTUNE_CARD_OR_CPU, GTUNE_CARD, GTUNE_CPU };

/* Row-major images that lie one after another, without padding. */
typedef struct gtune_images {
  int width;
  int height;
  gtune_pixel pixel;
  int batch; /* How many run_device takes at a time; 0 means 1. */
  gtune_device device;
} gtune_images;

/* Row-major taps, which are flipped as MATLAB's conv2 flips them. A plan keeps a copy. */
typedef struct gtune_filter {
  int width;
  int height;
  const double* taps;
} gtune_filter;

typedef int gtune_border;
enum { GTUNE_BORDER_ZERO, GTUNE_BORDER_REPLICATE, GTUNE_BORDER_WRAP, GTUNE_BORDER_SYMMETRIC };

/* NOLINTEND */

#ifdef __cplusplus
#define GTUNE_API extern "C" __attribute__((visibility("default")))
#else
#define GTUNE_API
#endif

#endif /* GTUNE_COMMON_H */
