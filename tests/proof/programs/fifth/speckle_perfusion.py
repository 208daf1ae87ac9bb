"""Maps the blood flow in skin from the contrast of laser speckle frames.
Slow: The memory pool is emptied after each frame, so every array is allocated from the driver again.
Fixed: The pool keeps its blocks."""
# Cause: allocation-overhead

import itertools

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

SIZE = 2048
FRAMES = 3

row_moments = cp.ElementwiseKernel(
    "raw float32 frame, int32 side",
    "float32 first, float32 second",
    """
    const int x = int(i) % side, start = int(i) - x;
    first = second = 0.0f;
    for (int dx = -2; dx <= 2; ++dx) {
        const float light = frame[start + min(max(x + dx, 0), side - 1)];
        first += light;
        second += light * light;
    }
    """,
    "row_moments",
)

flow_index = cp.ElementwiseKernel(
    "raw float32 first, raw float32 second, int32 side",
    "float32 flow",
    """
    const int x = int(i) % side, y = int(i) / side;
    float mean = 0.0f, power = 0.0f;
    for (int dy = -2; dy <= 2; ++dy) {
        const int at = min(max(y + dy, 0), side - 1) * side + x;
        mean += 0.04f * first[at];
        power += 0.04f * second[at];
    }
    flow = mean * mean / fmaxf(power - mean * mean, 1e-3f);
    """,
    "flow_index",
)


def perfusion(raw: cp.ndarray, dark: cp.ndarray) -> cp.ndarray:
    frame = raw - dark  # Culprit.
    first, second = row_moments(frame, np.int32(SIZE), size=frame.size)  # Culprit.
    return flow_index(first, second, np.int32(SIZE), size=frame.size)  # Culprit.


def main() -> None:
    fixed = wants_fixed()
    rng = np.random.default_rng(40)
    pixels = SIZE * SIZE
    video = [cp.asarray(5 + 60 * rng.standard_exponential(pixels, dtype=np.float32)) for _ in range(FRAMES)]
    frames = itertools.cycle(video)
    dark = cp.asarray(5 * rng.random(pixels, dtype=np.float32))
    total = cp.zeros(pixels, dtype=cp.float32)

    def step() -> None:
        cp.add(total, perfusion(next(frames), dark), out=total)
        if not fixed:
            cp.get_default_memory_pool().free_all_blocks()  # Culprit.

    time_steps(120, step, cp.cuda.Device().synchronize)
    report(cp.asnumpy(total).mean(dtype=np.float64))


if __name__ == "__main__":
    main()
