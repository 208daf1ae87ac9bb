"""Adds up the hoar frost that an ensemble of forecasts deposits on the pavements of an airport.
Slow: The deposition formula runs as many array operations, each a pass over memory.
Fixed: The same formula is fused into one kernel."""
# Cause: unfused-kernels

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

MEMBERS = 32
CELLS = 1 << 19

relax_pavement = cp.ElementwiseKernel(
    "float32 air, float32 radiative_cooling",
    "float32 pavement",
    "pavement += 0.05f * (air - radiative_cooling - pavement);",
    "relax_pavement",
)


def deposit(
    frost: cp.ndarray, air: cp.ndarray, pavement: cp.ndarray, humidity: cp.ndarray, wind: cp.ndarray
) -> cp.ndarray:
    in_air = humidity * 6.112 * cp.exp(17.62 * air / (air + 243.12))  # Culprit.
    over_ice = 6.112 * cp.exp(22.46 * pavement / (pavement + 272.62))  # Culprit.
    transfer = (0.002 + 0.0012 * wind) / (air + 273.15)  # Culprit.
    change = 217.0 * transfer * (in_air - over_ice)  # Culprit.
    return cp.maximum(frost + change, 0.0)  # Culprit.


def forecast(rng: np.random.Generator, low: float, high: float, spread: float) -> cp.ndarray:
    field = rng.uniform(low, high, CELLS).astype(np.float32)
    members = rng.uniform(-spread, spread, (MEMBERS, 1)).astype(np.float32)
    return cp.asarray(field + members)


def main() -> None:
    formula = cp.fuse(deposit) if wants_fixed() else deposit
    rng = np.random.default_rng(31)
    air = forecast(rng, -7.0, -2.0, 1.0)
    humidity = forecast(rng, 0.8, 0.95, 0.04)
    wind = forecast(rng, 1.0, 6.0, 0.8)
    pavement = air.copy()
    frost = cp.zeros_like(air)

    def step() -> None:
        nonlocal frost
        relax_pavement(air, np.float32(3.0), pavement)
        frost = formula(frost, air, pavement, humidity, wind)  # Culprit.

    time_steps(150, step, cp.cuda.Device().synchronize)
    report(cp.asnumpy(frost[0]).sum(dtype=np.float64))


if __name__ == "__main__":
    main()
