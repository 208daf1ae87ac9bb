"""Adds up the carbon that a continent's vegetation takes in, hour by hour, with a leaf model.
Slow: The leaf model runs operator by operator, and each one passes over the whole map.
Fixed: The leaf model is compiled with jax.jit, which fuses the operators."""
# Cause: unfused-kernels

import math
import os

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

ROWS, COLUMNS = 4096, 6144
CARBON_DIOXIDE = 290.0


def assimilation(celsius: jax.Array, light: jax.Array, leaf_area: jax.Array) -> jax.Array:
    warmth = (celsius - 25.0) * 0.1  # Culprit.
    offset = 42.0 * jnp.exp(0.5 * warmth)  # Culprit.
    enzyme = 60.0 * jnp.exp(0.8 * warmth) * (CARBON_DIOXIDE - offset)  # Culprit.
    enzyme = enzyme / (CARBON_DIOXIDE + 710.0 * jnp.exp(0.9 * warmth))  # Culprit.
    photons = 0.06 * light * (CARBON_DIOXIDE - offset) / (CARBON_DIOXIDE + 2.0 * offset)  # Culprit.
    leaf = enzyme * photons / (enzyme + photons) - 0.9 * jnp.exp(0.7 * warmth)  # Culprit.
    return leaf * 2.0 * (1.0 - jnp.exp(-0.5 * leaf_area))  # Culprit.


@jax.jit
def weather(elevation: jax.Array, sun: float) -> tuple[jax.Array, jax.Array]:
    return 16.0 + 12.0 * sun - 6.5 * elevation, 1600.0 * sun * (1.0 + 0.08 * elevation)


@jax.jit
def add_hour(by_latitude: jax.Array, uptake: jax.Array) -> jax.Array:
    return by_latitude + uptake.mean(axis=1)


def main() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    model = jax.jit(assimilation) if wants_fixed() else assimilation  # Culprit.
    rng = np.random.default_rng(13)
    elevation = jax.device_put(2 * rng.random((ROWS, COLUMNS), dtype=np.float32))
    leaf_area = jax.device_put(6 * rng.random((ROWS, COLUMNS), dtype=np.float32))
    by_latitude = jax.device_put(np.zeros(ROWS, dtype=np.float32))
    hour = 0

    def step() -> None:
        nonlocal by_latitude, hour
        celsius, light = weather(elevation, math.sin(math.pi * (hour % 12 + 0.5) / 12))
        uptake = model(celsius, light, leaf_area)  # Culprit.
        by_latitude = add_hour(by_latitude, uptake)
        hour += 1

    time_steps(72, step, lambda: by_latitude.block_until_ready())
    report(np.asarray(by_latitude).mean())


if __name__ == "__main__":
    main()
