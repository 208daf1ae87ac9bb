"""This program rates the stability of wet hillsides from tiles of an elevation model.
Slow: The memory pool is emptied after every tile, so each temporary array is allocated from the driver again.
Fixed: The pool keeps its blocks from one tile to the next."""
# Cause: allocation-overhead

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

TILES = 4
SIDE = 2050
SPACING_M = 5.0
FRICTION = 0.62
COHESION = 0.18


def survey(tile: int) -> cp.ndarray:
    axis = np.arange(SIDE, dtype=np.float32)
    spurs = 120.0 * np.sin(axis / (70.0 + 9.0 * tile))
    gullies = 45.0 * np.cos(axis / (31.0 + 4.0 * tile))
    return cp.asarray(spurs[:, None]) + cp.asarray(gullies)


def steepness(height: cp.ndarray) -> cp.ndarray:
    east = (height[1:-1, 2:] - height[1:-1, :-2]) * (0.5 / SPACING_M)  # Culprit.
    north = (height[2:, 1:-1] - height[:-2, 1:-1]) * (0.5 / SPACING_M)  # Culprit.
    return cp.hypot(east, north)  # Culprit.


def demand(slope: cp.ndarray, wetness: float) -> cp.ndarray:
    # This is the inverse of the factor of safety, which would be infinite on level ground.
    holding = (slope * slope + 1.0) * COHESION + FRICTION * (1.0 - 0.5 * wetness)  # Culprit.
    return slope / holding


def main() -> None:
    fixed = wants_fixed()
    pool = cp.get_default_memory_pool()
    tiles = [survey(tile) for tile in range(TILES)]
    exposure = [cp.zeros((SIDE - 2, SIDE - 2), dtype=cp.float32) for _ in tiles]
    storms = iter(np.random.default_rng(2).random(1000).tolist())

    def step() -> None:
        wetness = next(storms)
        for height, total in zip(tiles, exposure, strict=True):
            total += demand(steepness(height), wetness)
            if not fixed:
                pool.free_all_blocks()  # Culprit.

    time_steps(25, step, cp.cuda.Device().synchronize)
    report(sum(total.get().mean(dtype=np.float64) for total in exposure))


if __name__ == "__main__":
    main()
