"""Factorises a matrix of movie ratings with minibatch gradient descent.

Slow: every step turns its metrics into Python floats, which waits for the GPU.
Fixed: the metrics are summed on the GPU and read once at the end.
"""
# Cause: sync-bound

import itertools
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from steps import report, time_steps, wants_fixed

USERS, MOVIES, RANK, BATCH = 200_000, 60_000, 64, 131_072
LEARNING_RATE, DECAY, MEAN_RATING = 0.01, 0.02, 3.0
METRICS = ("loss", "absolute_error", "within_half_star")


@partial(jax.jit, donate_argnums=0)
def train_step(factors, batch):
    users, movies = factors
    user, movie, rating = batch
    taste, traits = users[user], movies[movie]
    error = MEAN_RATING + jnp.sum(taste * traits, axis=1) - rating
    users = users.at[user].add(-LEARNING_RATE * (error[:, None] * traits + DECAY * taste))
    movies = movies.at[movie].add(-LEARNING_RATE * (error[:, None] * taste + DECAY * traits))
    miss = jnp.abs(error)
    values = (jnp.mean(error * error), jnp.mean(miss), jnp.mean(miss < 0.5))
    return (users, movies), dict(zip(METRICS, values, strict=True))


@partial(jax.jit, donate_argnums=0)
def train_and_tally(factors, totals, batch):
    factors, metrics = train_step(factors, batch)
    return factors, {name: totals[name] + metrics[name] for name in METRICS}


def sample_batch(rng):
    user = rng.integers(USERS, size=BATCH, dtype=np.int32)
    movie = rng.integers(MOVIES, size=BATCH, dtype=np.int32)
    rating = (1 + user % 3 + movie % 3).astype(np.float32)
    return jax.device_put((user, movie, rating))


def main():
    fixed = wants_fixed()
    rng = np.random.default_rng(0)
    factors = tuple(
        jax.device_put(0.3 * (rng.random((rows, RANK), dtype=np.float32) - 0.5)) for rows in (USERS, MOVIES)
    )
    batches = itertools.cycle([sample_batch(rng) for _ in range(16)])
    totals = dict.fromkeys(METRICS, 0.0)
    if fixed:
        totals = {name: jax.device_put(np.zeros((), np.float32)) for name in METRICS}

    def step():
        nonlocal factors, totals
        if fixed:
            factors, totals = train_and_tally(factors, totals, next(batches))
        else:
            factors, metrics = train_step(factors, next(batches))
            for name, value in metrics.items():
                totals[name] += float(value)  # Culprit.

    time_steps(300, step, lambda: jax.block_until_ready(factors))
    report(sum(float(total) for total in totals.values()))


if __name__ == "__main__":
    main()
