"""Follows an oil slick that drifts, spreads and evaporates while a wreck keeps leaking.
Slow: The whole field goes to the host and back in each step, only to add the leak and clear the shore.
Fixed: The leak and the shore are applied on the GPU."""
# Cause: round-trips

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

SIZE = 2048
WRECK = (slice(1000, 1008), slice(600, 608))

drift_and_spread = cp.ElementwiseKernel(
    "raw float32 oil, float32 east, int32 side",
    "float32 moved",
    """
    const int x = int(i) % side, y = int(i) / side;
    const float here = oil[i];
    const float left = oil[y * side + max(x - 1, 0)], right = oil[y * side + min(x + 1, side - 1)];
    const float up = oil[max(y - 1, 0) * side + x], down = oil[min(y + 1, side - 1) * side + x];
    moved = here - east * (here - left) + 0.1f * (left + right + up + down - 4.0f * here);
    """,
    "drift_and_spread",
)

evaporate = cp.ElementwiseKernel(
    "float32 rate", "float32 oil", "oil *= 1.0f - rate / (1.0f + oil);", "evaporate"
)


def apply_sources(oil: np.ndarray | cp.ndarray) -> None:
    oil[WRECK] = 40.0
    oil[-1] = 0.0


class Slick:
    def __init__(self, stay_on_gpu: bool) -> None:
        self.stay_on_gpu = stay_on_gpu
        axis = np.linspace(-1, 1, SIZE, dtype=np.float32)
        self.oil = cp.asarray(np.outer(np.exp(-400 * axis**2), np.exp(-300 * (axis + 0.4) ** 2)))
        self.current = cp.asarray(np.repeat(0.25 + 0.1 * np.sin(5 * axis)[:, None], SIZE, axis=1))

    def advance(self) -> None:
        oil = drift_and_spread(self.oil, self.current, np.int32(SIZE))
        evaporate(np.float32(0.002), oil)
        if self.stay_on_gpu:
            apply_sources(oil)
        else:
            on_host = cp.asnumpy(oil)  # Culprit.
            apply_sources(on_host)
            oil = cp.asarray(on_host)  # Culprit.
        self.oil = oil


def main() -> None:
    slick = Slick(stay_on_gpu=wants_fixed())
    time_steps(50, slick.advance, cp.cuda.Device().synchronize)
    report(cp.asnumpy(slick.oil).sum(dtype=np.float64))


if __name__ == "__main__":
    main()
