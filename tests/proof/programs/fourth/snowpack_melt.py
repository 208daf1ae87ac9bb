"""This program melts the snow on a mountain range hour by hour with an energy balance for every cell.
Slow: The balance is a chain of array operators, each of which reads and writes whole maps.
Fixed: The balance is one elementwise kernel."""
# Cause: unfused-kernels

import itertools
import math

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

ROWS = 4096
COLUMNS = 4096


def melt(height: cp.ndarray, albedo: cp.ndarray, snow: cp.ndarray, valley: float, sun: float) -> cp.ndarray:
    air = valley - height * 0.0065  # Culprit.
    kelvin = air + 273.15  # Culprit.
    squared = kelvin * kelvin  # Culprit.
    radiation = (1.0 - albedo) * sun + squared * squared * 4.5e-8 - 312.0  # Culprit.
    exchange = air * (height * 0.002 + 6.0)  # Culprit.
    return cp.minimum(cp.maximum((radiation + exchange) * 0.0108, 0.0), snow)  # Culprit.


melt_fused = cp.ElementwiseKernel(
    "float32 height, float32 albedo, float32 snow, float32 valley, float32 sun",
    "float32 water",
    """
    const float air = valley - 0.0065f * height;
    const float kelvin = air + 273.15f;
    const float squared = kelvin * kelvin;
    const float radiation = (1.0f - albedo) * sun + squared * squared * 4.5e-8f - 312.0f;
    const float exchange = air * (height * 0.002f + 6.0f);
    water = fminf(fmaxf((radiation + exchange) * 0.0108f, 0.0f), snow);
    """,
    "melt_fused",
)


def terrain() -> cp.ndarray:
    ridges = np.sin(np.linspace(0.0, 40.0, ROWS, dtype=np.float32))
    valleys = np.cos(np.linspace(0.0, 23.0, COLUMNS, dtype=np.float32))
    return cp.asarray(ridges[:, None]) * cp.asarray(valleys) * 900.0 + 2000.0


def main() -> None:
    balance = melt_fused if wants_fixed() else melt
    height = terrain()
    albedo = height * 0.0001 + 0.5
    snow = height * 0.2
    runoff = cp.zeros((ROWS, COLUMNS), dtype=cp.float32)
    hours = itertools.count()

    def step() -> None:
        daylight = math.sin(2.0 * math.pi * next(hours) / 24.0)
        valley, sun = 13.0 + 5.0 * daylight, max(0.0, 750.0 * daylight)
        water = balance(height, albedo, snow, valley, sun)  # Culprit.
        cp.subtract(snow, water, out=snow)
        cp.add(runoff, water, out=runoff)

    time_steps(168, step, cp.cuda.Device().synchronize)
    report(runoff.get().mean(dtype=np.float64))


if __name__ == "__main__":
    main()
