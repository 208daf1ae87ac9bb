"""This program adds up the sound of a stadium's loudspeakers at every seat and rates how even it is.
Slow: Python makes one tiny compiled call and one addition for each loudspeaker.
Fixed: One vectorised call covers all the loudspeakers."""
# Cause: launch-bound

import os

import jax
import jax.numpy as jnp
import numpy as np
from steps import report, time_steps, wants_fixed

SPEAKERS = 240
SEATS = 8192
AIR_LOSS_PER_M = 0.004


def ring(count: int, inner: float, outer: float, height: float, seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    angle, radius = random.uniform(0.0, 2.0 * np.pi, count), random.uniform(inner, outer, count)
    points = [1.3 * radius * np.cos(angle), radius * np.sin(angle), height + 0.5 * (radius - inner)]
    return np.stack(points).astype(np.float32)


@jax.jit
def loudness(speaker: jax.Array, seats: jax.Array) -> jax.Array:
    east, north, up = seats[0] - speaker[0], seats[1] - speaker[1], seats[2] - speaker[2]
    distance = jnp.sqrt(east**2 + north**2 + up**2)
    aim = 0.5 - 0.5 * up / distance
    return aim**2 * jnp.exp(-AIR_LOSS_PER_M * distance) / distance**2


@jax.jit
def loudness_of_all(speakers: jax.Array, seats: jax.Array) -> jax.Array:
    return jax.vmap(loudness, in_axes=(0, None))(speakers, seats).sum(axis=0)


@jax.jit
def coverage(energy: jax.Array) -> jax.Array:
    decibels = 105.0 + 10.0 * jnp.log10(energy)
    return decibels.mean() - 2.0 * decibels.std()


def main() -> None:
    fixed = wants_fixed()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    seats = jax.device_put(ring(SEATS, 50.0, 90.0, 1.0, seed=1))
    layout = np.ascontiguousarray(ring(SPEAKERS, 60.0, 80.0, 30.0, seed=2).T)
    speakers = jax.device_put(layout if fixed else list(layout))
    silence = jax.device_put(np.zeros(SEATS, dtype=np.float32))
    ratings: list[jax.Array] = []

    def step() -> None:
        if fixed:
            energy = loudness_of_all(speakers, seats)
        else:
            energy = silence
            for speaker in speakers:  # Culprit.
                energy = energy + loudness(speaker, seats)  # Culprit.
        ratings.append(coverage(energy))

    time_steps(16, step, lambda: ratings[-1].block_until_ready())
    report(ratings[-1])


if __name__ == "__main__":
    main()
