"""Simulates an outbreak across a country's districts with a coupled SEIR model.
Slow: without jax.jit, each day is over a hundred separate operations on small arrays.
Fixed: the whole day is compiled with jax.jit.
"""
# Cause: launch-bound

import os
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

DISTRICTS, SUBSTEPS = 400, 8
DT = 1.0 / SUBSTEPS
INCUBATION_DAYS, INFECTIOUS_DAYS, TRAVEL = 10.0, 8.0, 0.05


class Shares(NamedTuple):
    susceptible: jax.Array
    exposed: jax.Array
    infectious: jax.Array
    recovered: jax.Array


def simulate_day(shares: Shares, contact_rate: jax.Array) -> Shares:
    s, e, i, r = shares
    for _ in range(SUBSTEPS):
        prevalence = (1.0 - TRAVEL) * i + TRAVEL * jnp.mean(i)  # Culprit.
        infections = DT * contact_rate * prevalence * s  # Culprit.
        onsets, recoveries = (DT / INCUBATION_DAYS) * e, (DT / INFECTIOUS_DAYS) * i  # Culprit.
        s, e = s - infections, e + infections - onsets  # Culprit.
        i, r = i + onsets - recoveries, r + recoveries  # Culprit.
    return Shares(s, e, i, r)


def first_cases(rng: np.random.Generator) -> Shares:
    unvaccinated = rng.uniform(0.1, 0.4, DISTRICTS)
    cases = rng.uniform(0.0, 1e-3, DISTRICTS)
    columns = (unvaccinated - cases, np.zeros(DISTRICTS), cases, np.zeros(DISTRICTS))
    return Shares(*(jax.device_put(column.astype(np.float32)) for column in columns))


def main() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    advance = jax.jit(simulate_day) if wants_fixed() else simulate_day
    rng = np.random.default_rng(12)
    contact_rate = jax.device_put(rng.uniform(1.2, 2.0, DISTRICTS).astype(np.float32))
    days = [first_cases(rng)]
    time_steps(
        40, lambda: days.append(advance(days[-1], contact_rate)), lambda: jax.block_until_ready(days[-1])
    )
    report(np.asarray(days[-1].recovered).sum())


if __name__ == "__main__":
    main()
