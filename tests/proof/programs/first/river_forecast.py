"""Forecasts a month of river flow for a few hundred catchments with a bucket model.

Slow: a Python loop over the days dispatches every small operation by itself.
Fixed: the days run in one compiled lax.scan.
"""
# Cause: launch-bound

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from steps import report, time_steps, wants_fixed

CATCHMENTS, DAYS = 384, 30


class Basin(NamedTuple):
    capacity: jax.Array
    evaporation: jax.Array
    recession: jax.Array


def advance_day(basin, stores, rain):
    soil, groundwater = stores
    wetness = jnp.minimum(soil / basin.capacity, 1.0)  # Culprit.
    runoff = rain * wetness * wetness  # Culprit.
    soil = soil + rain - runoff - basin.evaporation * wetness  # Culprit.
    baseflow = basin.recession * groundwater  # Culprit.
    groundwater = groundwater + 0.6 * runoff - baseflow  # Culprit.
    return (soil, groundwater), 0.4 * runoff + baseflow  # Culprit.


def forecast(basin, stores, rainfall):
    flows = []
    for rain in rainfall:
        stores, flow = advance_day(basin, stores, rain)
        flows.append(flow)
    return stores, jnp.stack(flows)


@jax.jit
def forecast_scanned(basin, stores, rainfall):
    return jax.lax.scan(lambda held, rain: advance_day(basin, held, rain), stores, rainfall)


def main():
    run_month = forecast_scanned if wants_fixed() else forecast
    rng = np.random.default_rng(0)

    def uniform(low, high):
        return jax.device_put(rng.uniform(low, high, CATCHMENTS).astype(np.float32))

    basin = Basin(uniform(150, 400), uniform(1, 4), uniform(0.02, 0.2))
    stores = (uniform(50, 150), uniform(5, 40))
    rainfall = jax.device_put(rng.gamma(0.6, 6.0, (DAYS, CATCHMENTS)).astype(np.float32))
    flows = None

    def step():
        nonlocal stores, flows
        stores, flows = run_month(basin, stores, rainfall)

    time_steps(12, step, lambda: jax.block_until_ready((stores, flows)))
    report(np.asarray(flows).mean(dtype=np.float64))


if __name__ == "__main__":
    main()
