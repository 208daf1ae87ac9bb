"""Adds up a city's hourly exposure to chimney smoke with a Gaussian plume model.
Slow: the inputs come from NumPy as float64, so the generic kernel runs in double precision.
Fixed: the inputs are uploaded as float32.
"""
# Cause: fp64-bound

import itertools
import math

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

CELLS, CHIMNEYS, CITY_METRES = 1024, 1000, 20_000.0

add_plumes = cp.ElementwiseKernel(
    "T east, T north, raw T chimneys, int32 count, T wind_east, T wind_north",
    "T exposure",
    """
    T total = 0;
    for (int c = 0; c < count; ++c) {
        const T dx = east - chimneys[4 * c], dy = north - chimneys[4 * c + 1];
        const T height = chimneys[4 * c + 2], emission = chimneys[4 * c + 3];
        const T along = dx * wind_east + dy * wind_north;
        const T across = dy * wind_east - dx * wind_north;
        const T travel = along > T(1) ? along : T(1);
        const T spread = T(0.08) * travel * rsqrt(T(1) + T(0.0001) * travel);
        const T dilution = T(1) / (spread * spread + T(25));
        const T falloff = T(0.5) * (across * across + height * height) * dilution;
        total += emission * dilution * exp(-(falloff < T(60) ? falloff : T(60)));
    }
    exposure += total;
    """,
    "add_plumes",
)


def survey_city():
    """Returns the map coordinates and a table of chimney positions, heights and emissions."""
    axis = np.linspace(0.0, CITY_METRES, CELLS)
    east, north = np.meshgrid(axis, axis)
    low, high = [0.0, 0.0, 30.0, 1.0], [CITY_METRES, CITY_METRES, 120.0, 50.0]
    chimneys = np.random.default_rng(31).uniform(low, high, (CHIMNEYS, 4))
    return east, north, chimneys.ravel()


def main() -> None:
    fixed = wants_fixed()
    tables = survey_city()
    east, north, chimneys = (cp.asarray(table.astype(np.float32) if fixed else table) for table in tables)
    exposure = cp.zeros_like(east)
    hours = itertools.count()

    def simulate_hour() -> None:
        bearing = 0.2 * next(hours)
        wind = [east.dtype.type(part) for part in (math.cos(bearing), math.sin(bearing))]
        add_plumes(east, north, chimneys, np.int32(CHIMNEYS), *wind, exposure)  # Culprit.

    time_steps(30, simulate_hour, cp.cuda.Device().synchronize)
    report(cp.asnumpy(exposure).mean())


if __name__ == "__main__":
    main()
