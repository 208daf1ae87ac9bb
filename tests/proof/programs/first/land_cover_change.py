"""Classifies two aerial surveys and counts the pixels that moved between land cover classes.

Slow: every pixel does an atomic add on one of 36 counters in global memory.
Fixed: each block counts in shared memory and adds its totals once.
"""
# Cause: atomic-contention

import cupy as cp
import numpy as np

from steps import report, time_steps, wants_fixed

PIXELS, CLASSES = 4096 * 4096, 6
SOURCE = r"""
#define CLASSES 6
#define EACH(i, n) \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
typedef unsigned char Label;

extern "C" __global__ void classify(const uchar4* image, const float4* means, Label* out, int n) {
  EACH(i, n) {
    uchar4 p = image[i];
    float nearest = 1e30f;
    int label = 0;
    for (int c = 0; c < CLASSES; ++c) {
      float4 m = means[c];
      float r = p.x - m.x, g = p.y - m.y, b = p.z - m.z, infrared = p.w - m.w;
      float distance = r * r + g * g + b * b + infrared * infrared;
      if (distance < nearest) { nearest = distance; label = c; }
    }
    out[i] = label;
  }
}

extern "C" __global__ void tally(const Label* was, const Label* now, unsigned* table, int n) {
  EACH(i, n) atomicAdd(&table[was[i] * CLASSES + now[i]], 1u);
}

extern "C" __global__ void tally_block(const Label* was, const Label* now, unsigned* table, int n) {
  __shared__ unsigned partial[CLASSES * CLASSES];
  if (threadIdx.x < CLASSES * CLASSES) partial[threadIdx.x] = 0;
  __syncthreads();
  EACH(i, n) atomicAdd(&partial[was[i] * CLASSES + now[i]], 1u);
  __syncthreads();
  if (threadIdx.x < CLASSES * CLASSES) atomicAdd(&table[threadIdx.x], partial[threadIdx.x]);
}
"""


def main():
    fixed = wants_fixed()
    module = cp.RawModule(code=SOURCE)
    classify, tally, tally_block = map(module.get_function, ("classify", "tally", "tally_block"))
    rng = np.random.default_rng(0)
    surveys = [cp.asarray(rng.integers(256, size=(PIXELS, 4), dtype=np.uint8)) for _ in range(2)]
    means = cp.asarray(rng.uniform(40, 215, (CLASSES, 4)).astype(np.float32))
    was, now = (cp.empty(PIXELS, dtype=cp.uint8) for _ in range(2))
    table = cp.zeros((CLASSES, CLASSES), dtype=cp.uint32)
    grid, block, count = (2048,), (256,), np.int32(PIXELS)

    def step():
        classify(grid, block, (surveys[0], means, was, count))
        classify(grid, block, (surveys[1], means, now, count))
        table.fill(0)
        if fixed:
            tally_block(grid, block, (was, now, table, count))
        else:
            tally(grid, block, (was, now, table, count))  # Culprit.

    time_steps(32, step, cp.cuda.Device().synchronize)
    transitions = cp.asnumpy(table).astype(np.int64)
    report((transitions.ravel() * np.arange(1, CLASSES * CLASSES + 1)).sum())


if __name__ == "__main__":
    main()
