"""This program spreads many demand shocks through a table of trade between industries, round by round.
Slow: The matrix product asks for the highest precision, which keeps it off the tensor cores.
Fixed: The matrix product uses TF32."""
# Cause: no-tensor-cores

import os
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

INDUSTRIES = 4096
SCENARIOS = 4096
ROUNDS = 5
CAPACITY = 1.7


def economy() -> tuple[jax.Array, jax.Array, jax.Array]:
    random = np.random.default_rng(44)
    purchases = random.random((INDUSTRIES, INDUSTRIES), dtype=np.float32)
    # Each industry spends about half of its income on inputs, so the rounds converge.
    purchases *= 1.0 / INDUSTRIES
    demand = random.random((INDUSTRIES, SCENARIOS), dtype=np.float32) + 0.4
    jobs = random.uniform(2.0, 14.0, (INDUSTRIES, 1)).astype(np.float32)
    return jax.device_put((purchases, demand, jobs))


@partial(jax.jit, static_argnames="precision")
def next_round(purchases: jax.Array, output: jax.Array, demand: jax.Array, precision: str) -> jax.Array:
    orders = jnp.matmul(purchases, output, precision=precision)  # Culprit.
    return jnp.minimum(demand + orders, CAPACITY)


@jax.jit
def employment(output: jax.Array, jobs: jax.Array) -> jax.Array:
    return (jobs * output).sum(axis=0)


def main() -> None:
    precision = "tensorfloat32" if wants_fixed() else "highest"  # Culprit.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    purchases, demand, jobs = economy()
    results: dict[str, jax.Array] = {}

    def step() -> None:
        output = demand
        for _ in range(ROUNDS):
            output = next_round(purchases, output, demand, precision)  # Culprit.
        results["jobs"] = employment(output, jobs).block_until_ready()

    time_steps(16, step, lambda: jax.block_until_ready(results))
    report(np.asarray(results["jobs"]).mean())


if __name__ == "__main__":
    main()
