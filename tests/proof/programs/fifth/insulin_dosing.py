"""Simulates an insulin pump's controller on a cohort of virtual patients, one day in each step.
Slow: Python dispatches one tiny compiled update for every five minutes of the day.
Fixed: The whole day is one compiled scan over the same update."""
# Cause: launch-bound

import os
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

PATIENTS = 2048
TICKS = 288


class Body(NamedTuple):
    glucose: jax.Array
    insulin: jax.Array
    gut: jax.Array
    clock: jax.Array


@jax.jit
def five_minutes(body: Body, sensitivity: jax.Array) -> Body:
    meal = jnp.where(body.clock % 96 == 20, 110.0, 0.0)
    dose = jnp.clip(0.004 * (body.glucose - 100.0), 0.0, 0.6)
    absorbed = 0.06 * body.gut
    cleared = sensitivity * body.insulin * body.glucose + 0.01 * (body.glucose - 140.0)
    return Body(
        body.glucose + absorbed - cleared,
        0.92 * body.insulin + dose,
        body.gut - absorbed + meal,
        body.clock + 1,
    )


def day_in_python(body: Body, sensitivity: jax.Array) -> Body:
    for _ in range(TICKS):  # Culprit.
        body = five_minutes(body, sensitivity)  # Culprit.
    return body


@jax.jit
def day_in_scan(body: Body, sensitivity: jax.Array) -> Body:
    def tick(state: Body, _: None) -> tuple[Body, None]:
        return five_minutes(state, sensitivity), None

    return jax.lax.scan(tick, body, length=TICKS, unroll=4)[0]


@jax.jit
def adapt(sensitivity: jax.Array, body: Body) -> jax.Array:
    # Days of high glucose make the body a little more resistant.
    return sensitivity * (1.0 - 1e-4 * (body.glucose - body.glucose.mean()))


def main() -> None:
    # JAX would otherwise reserve most of the GPU's memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    day = day_in_scan if wants_fixed() else day_in_python
    rng = np.random.default_rng(5)
    sensitivity = jax.device_put(rng.uniform(0.004, 0.012, PATIENTS).astype(np.float32))
    empty = np.zeros(PATIENTS, np.float32)
    body = jax.device_put(Body(empty + 130, empty, empty, np.zeros(PATIENTS, np.int32)))

    def step() -> None:
        nonlocal body, sensitivity
        body = day(body, sensitivity)  # Culprit.
        sensitivity = adapt(sensitivity, body)

    time_steps(16, step, lambda: jax.block_until_ready((body, sensitivity)))
    report(np.asarray(body.glucose).mean())


if __name__ == "__main__":
    main()
