/* The calls of a library in one form for every kernel. The MEX files, the file tool and the Python package
 * use them, and nothing else should. */
#ifndef GTUNE_CALLS_H
#define GTUNE_CALLS_H

#include "kernels/library/gtune_common.h"

/* NOLINTBEGIN: this is C */

/* Continues gtune_pixel. */
typedef int gtune_type;
enum {
  GTUNE_U32 = GTUNE_F64 + 1,
  GTUNE_U64,
  GTUNE_U16,
  GTUNE_I8,
  GTUNE_I16,
  GTUNE_I32,
  GTUNE_I64,
  GTUNE_BF16,
  GTUNE_BOOL,
  GTUNE_C64,
  GTUNE_C128
};

/* Continues gtune_status. The other C calls report both as GTUNE_INVALID_ARGUMENT. */
enum { GTUNE_WRONG_TYPE = 100, GTUNE_WRONG_SHAPE };

enum { GTUNE_MAX_RANK = 32 };

/* An array without padding. The first length varies fastest. */
typedef struct gtune_layout {
  gtune_type type;
  int rank;
  long long shape[GTUNE_MAX_RANK];
} gtune_layout;

/* A setting is text, or an array in host memory. With neither, it has its default. */
typedef struct gtune_value {
  const char* text;
  const void* data;
  gtune_layout layout;
} gtune_value;

/* An in-out buffer is among both the inputs and the outputs. If its two addresses differ, it is copied first.
 */
typedef struct gtune_calls {
  /* Takes the size, the precision and the batch from the inputs. Sets the layouts of the outputs. */
  gtune_status (*create)(void** plan, const gtune_layout* inputs, const gtune_value* settings,
                         gtune_device device, gtune_layout* outputs, long long* batch);
  gtune_status (*run)(void* plan, const void* const* inputs, void* const* outputs, long long frames);
  gtune_status (*run_device)(void* plan, const void* const* inputs, void* const* outputs, void* stream);
  void (*destroy)(void* plan);
  gtune_device (*device)(const void* plan);
  const char* (*describe)(const void* plan);
  const char* (*last_error)(void);

  gtune_status (*use_gpu)(int gpu, int* previous);
  gtune_status (*synchronize)(void* stream);
  /* Changes when the GPU is reset, or when another one becomes current. It is 0 if there is no GPU. */
  unsigned long long (*context)(void);
} gtune_calls;

/* NOLINTEND */

#endif /* GTUNE_CALLS_H */
