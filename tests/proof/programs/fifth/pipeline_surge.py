"""Follows the pressure wave that a closing valve sends along a gas pipeline, with an adaptive time step.
Slow: The host reads the fastest wave speed in every time step, and waits for the GPU to do so.
Fixed: The wave speed stays on the GPU, where the next kernel reads it."""
# Cause: sync-bound

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

CELLS = 1 << 18
TICKS = 100
CALLS = 64

SOURCE = r"""
#define SOUND 380.0f

extern "C" __global__ void fastest_wave(const float2* gas, int* fastest) {
    __shared__ int in_block;
    if (threadIdx.x == 0) in_block = 0;
    __syncthreads();
    const float2 g = gas[blockIdx.x * blockDim.x + threadIdx.x];
    // Positive floats are ordered as their bits are.
    const int in_warp = __reduce_max_sync(~0u, __float_as_int(fabsf(g.y / g.x) + SOUND));
    if (threadIdx.x % 32 == 0) atomicMax(&in_block, in_warp);
    __syncthreads();
    if (threadIdx.x == 0) atomicMax(fastest, in_block);
}

__device__ void advance(const float2* gas, float2* next, float speed) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, last = gridDim.x * blockDim.x - 1;
    const float2 a = gas[max(i - 1, 0)];
    float2 b = gas[min(i + 1, last)];
    if (i == last) b.y = -b.y;
    const float ratio = 0.45f / speed;
    const float push = b.y * b.y / b.x - a.y * a.y / a.x + SOUND * SOUND * (b.x - a.x);
    next[i] = make_float2(0.5f * (a.x + b.x) - ratio * (b.y - a.y), 0.5f * (a.y + b.y) - ratio * push);
}

extern "C" __global__ void advance_by_value(const float2* gas, float2* next, float speed) {
    advance(gas, next, speed);
}

extern "C" __global__ void advance_by_pointer(const float2* gas, float2* next, const float* speed) {
    advance(gas, next, *speed);
}
"""


def main() -> None:
    fixed = wants_fixed()
    module = cp.RawModule(code=SOURCE)
    fastest_wave = module.get_function("fastest_wave")
    advance = module.get_function("advance_by_pointer" if fixed else "advance_by_value")
    grid, block = (CELLS // 512,), (512,)

    density = np.linspace(56.0, 48.0, CELLS, dtype=np.float32)
    gas = cp.asarray(np.stack([density, np.full_like(density, 600.0)], axis=1))
    spare = cp.empty_like(gas)

    def step() -> None:
        nonlocal gas, spare
        speeds = cp.zeros((TICKS, 1), dtype=cp.float32)
        for tick in range(TICKS):
            speed = speeds[tick]
            fastest_wave(grid, block, (gas, speed))
            if not fixed:
                speed = np.float32(speed.item())  # Culprit.
            advance(grid, block, (gas, spare, speed))
            gas, spare = spare, gas

    time_steps(CALLS, step, cp.cuda.Device().synchronize)
    near_valve = cp.asnumpy(gas)[-8192:, 0]
    report((near_valve - density[-8192:]).sum(dtype=np.float64))


if __name__ == "__main__":
    main()
