"""Tracks the soil water deficit over a continent with the Penman-Monteith equation.

Slow: each arithmetic operation is its own kernel over the whole grid.
Fixed: cupy.fuse makes one kernel of the equation.
"""
# Cause: unfused-kernels

import cupy as cp
import numpy as np

from steps import report, time_steps, wants_fixed

GRID = (3072, 4096)
PSYCHROMETRIC = 0.0665


def evapotranspiration(celsius, humidity, wind, radiation):
    """Returns the water that a reference crop loses, in millimetres a day."""
    shifted = celsius + 237.3  # Culprit.
    saturation = 0.6108 * cp.exp(17.27 * celsius / shifted)  # Culprit.
    slope = 4098.0 * saturation / (shifted * shifted)  # Culprit.
    drying = 900.0 / (celsius + 273.0) * wind * saturation * (1.0 - humidity)  # Culprit.
    demand = 0.408 * slope * radiation + PSYCHROMETRIC * drying  # Culprit.
    return demand / (slope + PSYCHROMETRIC * (1.0 + 0.34 * wind))  # Culprit.


class SoilModel:
    def __init__(self, equation):
        rng = np.random.default_rng(0)

        def field(low, high):
            return cp.asarray(rng.random(GRID, dtype=np.float32)) * (high - low) + low

        self.equation = equation
        self.weather = (field(5.0, 35.0), field(0.2, 0.9), field(0.5, 6.0), field(5.0, 22.0))
        self.rain = field(0.0, 4.0)
        self.deficit = cp.zeros(GRID, dtype=cp.float32)

    def advance_day(self):
        self.deficit += self.equation(*self.weather)
        self.deficit -= self.rain


def main():
    if wants_fixed():
        model = SoilModel(cp.fuse()(evapotranspiration))
    else:
        model = SoilModel(evapotranspiration)
    time_steps(120, model.advance_day, cp.cuda.Device().synchronize)
    report(np.abs(cp.asnumpy(model.deficit)).mean(dtype=np.float64))


if __name__ == "__main__":
    main()
