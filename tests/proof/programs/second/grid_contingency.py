"""Screens power grid outage scenarios with an equilibrium network that predicts the stress on each bus.
Slow: precision="highest" keeps the matrix products off the tensor cores.
Fixed: the products use the default precision.
"""
# Cause: no-tensor-cores

import functools
import os

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

SCENARIOS, BUSES, ITERATIONS = 6144, 2048, 8


def settle(coupling, injections, precision):
    state = jnp.tanh(injections)
    for _ in range(ITERATIONS):
        flows = jnp.matmul(state, coupling, precision=precision)  # Culprit.
        state = jnp.tanh(flows + injections)
    return state


@functools.partial(jax.jit, static_argnames="precision")
def scenario_stress(coupling, injections, load_factor, precision):
    state = settle(coupling, load_factor * injections, precision)
    return jnp.mean(state * state, axis=1)


def centred_noise(rng, shape, width: float):
    return jax.device_put((rng.random(shape, dtype=np.float32) - 0.5) * width)


def main() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # Plain cuBLAS without tuning keeps the start-up short.
    os.environ.setdefault("XLA_FLAGS", "--xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false")
    precision = None if wants_fixed() else "highest"
    rng = np.random.default_rng(37)
    coupling = centred_noise(rng, (BUSES, BUSES), 1.5 * BUSES**-0.5)
    injections = centred_noise(rng, (SCENARIOS, BUSES), 2.0)
    stress: list[jax.Array] = []

    def screen_hour() -> None:
        load_factor = 0.8 + 0.02 * len(stress)
        stress.append(scenario_stress(coupling, injections, load_factor, precision=precision))

    time_steps(14, screen_hour, lambda: stress[-1].block_until_ready())
    report(np.mean(jax.device_get(stress)))


if __name__ == "__main__":
    main()
