"""Carries a cloud of dredged silt along an estuary with the tide, and lets it settle to the bed.
Slow: The transport stage hands its result over as a NumPy array, which the settling stage uploads again.
Fixed: The result stays on the GPU between the stages."""
# Cause: round-trips

import math
import os
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

LAYERS, ACROSS, ALONG = 12, 256, 2048
MIXING = 0.08


class Estuary(NamedTuple):
    silt: jax.Array
    bed: jax.Array


def dredging_spill() -> Estuary:
    across = np.linspace(-3, 3, ACROSS, dtype=np.float32)[:, None]
    along = np.linspace(-8, 8, ALONG, dtype=np.float32)
    cloud = np.exp(-(across**2) - along**2)
    return Estuary(jax.device_put(np.tile(cloud, (LAYERS, 1, 1))), jax.device_put(np.zeros_like(cloud)))


@jax.jit
def transport(silt: jax.Array, tide: float) -> jax.Array:
    # The current weakens towards the bed.
    current = tide * jnp.linspace(1.0, 0.2, LAYERS)[:, None, None]
    seaward, landward = jnp.roll(silt, -1, axis=2), jnp.roll(silt, 1, axis=2)
    upwind = jnp.where(current > 0, landward, seaward)
    banks = jnp.roll(silt, 1, axis=1) + jnp.roll(silt, -1, axis=1)
    return silt + jnp.abs(current) * (upwind - silt) + MIXING * (seaward + landward + banks - 4 * silt)


@jax.jit
def settle(silt: jax.Array, bed: jax.Array) -> Estuary:
    # Dense silt clumps together and sinks faster.
    sinking = silt * (0.02 + 0.05 * silt)
    from_above = jnp.pad(sinking[:-1], ((1, 0), (0, 0), (0, 0)))
    return Estuary(silt - sinking + from_above, bed + sinking[-1])


def main() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    fixed = wants_fixed()
    estuary = dredging_spill()
    tick = 0

    def step() -> None:
        nonlocal estuary, tick
        silt = transport(estuary.silt, 0.5 * math.cos(0.2 * tick))
        if not fixed:
            silt = np.asarray(silt)  # Culprit.
        estuary = settle(silt, estuary.bed)  # Culprit.
        tick += 1

    time_steps(24, step, lambda: jax.block_until_ready(estuary))
    report(np.asarray(estuary.bed).sum(dtype=np.float64))


if __name__ == "__main__":
    main()
