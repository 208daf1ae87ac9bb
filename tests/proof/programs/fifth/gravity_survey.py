"""Searches for the depth of an ore body by comparing its pull with the readings of a gravity survey.
Slow: The forward model runs operator by operator, and each writes a matrix of stations by cells.
Fixed: The forward model is compiled, so its operators are fused."""
# Cause: unfused-kernels

import itertools
import os

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

STATIONS = 4096
CELLS = 16384


def vertical_pull(
    stations: tuple[jax.Array, jax.Array], cells: tuple[jax.Array, jax.Array], mass: jax.Array, depth: float
) -> jax.Array:
    east = stations[0] - cells[0]  # Culprit.
    north = stations[1] - cells[1]  # Culprit.
    squared = east * east + north * north + depth * depth  # Culprit.
    inverse = jax.lax.rsqrt(squared)  # Culprit.
    return jnp.sum(inverse * inverse * inverse * mass, axis=1)  # Culprit.


@jax.jit
def misfit(pull: jax.Array, depth: float, readings: jax.Array) -> jax.Array:
    # The instrument's offset is unknown, so only the shape of the anomaly counts.
    residual = depth * pull - readings
    return jnp.std(residual)


def main() -> None:
    # JAX would otherwise reserve most of the GPU's memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    forward = jax.jit(vertical_pull) if wants_fixed() else vertical_pull  # Culprit.
    rng = np.random.default_rng(27)
    x, y = rng.uniform(-3, 3, (2, STATIONS, 1)).astype(np.float32)
    stations = jax.device_put((x, y))
    cells = jax.device_put(tuple(rng.normal(0, 0.4, (2, 1, CELLS)).astype(np.float32)))
    mass = jax.device_put(rng.uniform(0.001, 0.003, (1, CELLS)).astype(np.float32))
    readings = jax.device_put((30 / (x * x + y * y + 1.1) ** 1.5).ravel())
    depths = itertools.cycle(np.linspace(0.5, 1.5, 25).tolist())
    misfits = []

    def step() -> None:
        depth = next(depths)
        pull = forward(stations, cells, mass, depth)  # Culprit.
        misfits.append(misfit(pull, depth, readings))

    time_steps(100, step, lambda: misfits[-1].block_until_ready())
    report(np.mean(jax.device_get(misfits)))


if __name__ == "__main__":
    main()
