"""Relaxes the electric potential around a pair of busbars and finds the strongest field as the gap closes.
Slow: The host fetches the residual after every sweep to test for blow-up, and so waits each time.
Fixed: It tests once, after the last sweep for each gap."""
# Cause: sync-bound

import math
import os

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

SIDE = 512
SWEEPS = 120
KILOVOLTS = 11.0


def electrodes(gap: int) -> jax.Array:
    volts = np.zeros((SIDE, SIDE), dtype=np.float32)
    middle = SIDE // 2
    volts[middle - 80 : middle + 80, middle - gap - 20 : middle - gap] = KILOVOLTS
    volts[middle - 80 : middle + 80, middle + gap : middle + gap + 20] = -KILOVOLTS
    return jax.device_put(volts)


@jax.jit
def sweep(potential: jax.Array, held: jax.Array) -> tuple[jax.Array, jax.Array]:
    earthed = jnp.pad(potential, 1)
    mean = 0.25 * (earthed[:-2, 1:-1] + earthed[2:, 1:-1] + earthed[1:-1, :-2] + earthed[1:-1, 2:])
    relaxed = jnp.where(held != 0, held, mean)
    return relaxed, jnp.abs(relaxed - potential).sum()


@jax.jit
def strongest_field(potential: jax.Array) -> jax.Array:
    corner = potential[:-1, :-1]
    return jnp.hypot(potential[1:, :-1] - corner, potential[:-1, 1:] - corner).max()


def relax(potential: jax.Array, held: jax.Array, test_every: int) -> jax.Array:
    for done in range(1, SWEEPS + 1):
        potential, residual = sweep(potential, held)
        if done % test_every == 0 and not math.isfinite(float(residual)):  # Culprit.
            raise FloatingPointError("The relaxation blew up.")
    return potential


def main() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    test_every = SWEEPS if wants_fixed() else 1
    designs = [electrodes(gap) for gap in range(30, 5, -1)]
    potential = designs[0]
    fields: list[jax.Array] = []

    def step() -> None:
        nonlocal potential
        potential = relax(potential, designs[len(fields)], test_every)  # Culprit.
        fields.append(strongest_field(potential))

    time_steps(16, step, lambda: fields[-1].block_until_ready())
    report(sum(jax.device_get(fields)))


if __name__ == "__main__":
    main()
