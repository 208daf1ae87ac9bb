"""This program coarsens the grains of a cooling metal with a phase-field model and guards against blow-up.
Slow: The host reads the running extremes after every update, so it waits for the GPU each time.
Fixed: The host reads the running extremes once for each frame."""
# Cause: sync-bound

import os
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

SIDE = 1024
UPDATES_PER_FRAME = 50
TIME_STEP = 0.05


class Melt(NamedTuple):
    phase: jax.Array
    largest_value: jax.Array
    largest_rate: jax.Array


@jax.jit
def update(melt: Melt) -> Melt:
    phase = melt.phase
    around = sum(jnp.roll(phase, shift, axis) for shift in (-1, 1) for axis in (0, 1))
    rate = around - 4.0 * phase + phase - phase**3
    return Melt(
        phase + TIME_STEP * rate,
        jnp.maximum(melt.largest_value, jnp.abs(phase).max()),
        jnp.maximum(melt.largest_rate, jnp.abs(rate).max()),
    )


@jax.jit
def boundary_length(phase: jax.Array) -> jax.Array:
    return (1.0 - phase**2).sum()


def require_stable(melt: Melt) -> None:
    if not float(melt.largest_value) < 1.5:  # Culprit.
        raise FloatingPointError("The phase field has left its range.")
    if not float(melt.largest_rate) * TIME_STEP < 0.5:  # Culprit.
        raise FloatingPointError("The time step is too long.")


def main() -> None:
    fixed = wants_fixed()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    seeds = np.random.default_rng(9).uniform(-0.3, 0.3, (SIDE, SIDE)).astype(np.float32)
    melt = jax.device_put(Melt(seeds, np.float32(0.0), np.float32(0.0)))
    lengths: list[jax.Array] = []

    def step() -> None:
        nonlocal melt
        for _ in range(UPDATES_PER_FRAME):
            melt = update(melt)
            if not fixed:
                require_stable(melt)  # Culprit.
        if fixed:
            require_stable(melt)
        lengths.append(boundary_length(melt.phase))

    time_steps(22, step, lambda: lengths[-1].block_until_ready())
    report(lengths[-1])


if __name__ == "__main__":
    main()
