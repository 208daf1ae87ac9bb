"""Reprices a year of parcels under trial tariffs and totals the revenue of each delivery zone.
Slow: Millions of parcels are added straight into twelve totals, so their atomic additions collide.
Fixed: The parcels are spread over many copies of the totals, which are then summed."""
# Cause: atomic-contention

import itertools
import os

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

PARCELS = 1 << 22
ZONES = 12
COPIES = 4096


@jax.jit
def price(kilograms: jax.Array, litres: jax.Array, zone: jax.Array, rate: float) -> jax.Array:
    billed = jnp.ceil(jnp.maximum(kilograms, litres / 5))
    return 2.9 + rate * billed * (1 + 0.08 * zone)


@jax.jit
def zone_revenue(prices: jax.Array, zone: jax.Array) -> jax.Array:
    return jax.ops.segment_sum(prices, zone, num_segments=ZONES)  # Culprit.


@jax.jit
def zone_revenue_spread(prices: jax.Array, zone: jax.Array) -> jax.Array:
    slot = zone * COPIES + jnp.arange(PARCELS) % COPIES
    return jax.ops.segment_sum(prices, slot, num_segments=ZONES * COPIES).reshape(ZONES, COPIES).sum(axis=1)


@jax.jit
def margin(revenue: jax.Array, costs: jax.Array) -> jax.Array:
    return (revenue - costs).sum()


def main() -> None:
    # JAX would otherwise reserve most of the GPU's memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    total_by_zone = zone_revenue_spread if wants_fixed() else zone_revenue
    rng = np.random.default_rng(33)
    kilograms = jax.device_put(3 * rng.standard_exponential(PARCELS, dtype=np.float32))
    litres = jax.device_put(40 * rng.random(PARCELS, dtype=np.float32))
    zone = jax.device_put(rng.integers(0, ZONES, PARCELS, dtype=np.int32))
    costs = jax.device_put(np.linspace(1, 2, ZONES, dtype=np.float32) * (PARCELS / ZONES))
    rates = itertools.cycle(np.linspace(0.41, 0.93, 17).tolist())
    margins = []

    def step() -> None:
        prices = price(kilograms, litres, zone, next(rates))
        revenue = total_by_zone(prices, zone)  # Culprit.
        margins.append(margin(revenue, costs))

    time_steps(80, step, lambda: margins[-1].block_until_ready())
    report(np.mean(jax.device_get(margins)))


if __name__ == "__main__":
    main()
