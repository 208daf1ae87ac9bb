"""Warms a block of ocean and recomputes its buoyancy from a polynomial equation of state.
Slow: without jax.jit, every operation makes its own pass over the large fields.
Fixed: the step is compiled with jax.jit.
"""
# Cause: unfused-kernels

import os

import jax
import numpy as np
from steps import report, time_steps, wants_fixed

LEVELS, ROWS, COLUMNS = 32, 768, 1024
GRAVITY, REFERENCE_DENSITY = 9.81, 1000.0


def density(t, salt):
    fresh = 999.8426 + t * (6.794e-2 + t * (-9.095e-3 + t * (1.002e-4 + t * -1.120e-6)))  # Culprit.
    haline = 0.8020 + t * (-3.485e-3 + t * (6.665e-5 + t * -8.247e-7))  # Culprit.
    return fresh + salt * (haline + 1.0e-4 * salt)  # Culprit.


def advance(temperature, salinity):
    temperature = 0.999 * temperature + 0.018  # Culprit.
    rho = density(temperature, salinity)
    return temperature, rho * (-GRAVITY / REFERENCE_DENSITY) + GRAVITY  # Culprit.


def stratified_field(rng, surface: float, floor: float, eddies: float):
    profile = np.linspace(surface, floor, LEVELS, dtype=np.float32)[:, None, None]
    return jax.device_put(profile + eddies * rng.random((ROWS, COLUMNS), dtype=np.float32))


def main() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    update = jax.jit(advance) if wants_fixed() else advance
    rng = np.random.default_rng(2)
    salinity = stratified_field(rng, 34.0, 35.0, 0.5)
    fields = {"temperature": stratified_field(rng, 22.0, 3.0, 2.0)}

    def step() -> None:
        fields["temperature"], fields["buoyancy"] = update(fields["temperature"], salinity)

    time_steps(56, step, lambda: jax.block_until_ready(fields))
    report(np.asarray(fields["buoyancy"])[:, ::16, ::16].mean(dtype=np.float64))


if __name__ == "__main__":
    main()
