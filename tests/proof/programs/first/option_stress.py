"""Reprices a large book of call options under market shocks and keeps each one's worst value.

Slow: without jax.jit, every operation is a separate pass over the book.
Fixed: the scenario function is compiled with jax.jit.
"""
# Cause: unfused-kernels

import itertools
import math

import jax
import jax.numpy as jnp
import numpy as np

from steps import report, time_steps, wants_fixed

OPTIONS = 40_000_000
RATE = 0.03


def normal_cdf(x):
    return 0.5 * (1.0 + jax.lax.erf(x * math.sqrt(0.5)))  # Culprit.


def call_price(spot, strike, years, volatility):
    spread = volatility * jnp.sqrt(years)  # Culprit.
    discounted = strike * jnp.exp(-RATE * years)  # Culprit.
    d1 = jnp.log(spot / discounted) / spread + 0.5 * spread  # Culprit.
    return spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)  # Culprit.


def apply_scenario(worst, book, spot_shock, volatility_shock):
    spot, strike, years, volatility = book
    value = call_price(spot * spot_shock, strike, years, volatility * volatility_shock)
    return jnp.minimum(worst, value)


def make_book():
    ranges = [(80.0, 120.0), (70.0, 130.0), (0.1, 3.0), (0.1, 0.6)]
    return tuple(
        jax.random.uniform(jax.random.PRNGKey(seed), (OPTIONS,), minval=low, maxval=high)
        for seed, (low, high) in enumerate(ranges)
    )


def main():
    revalue = apply_scenario
    if wants_fixed():
        revalue = jax.jit(apply_scenario)
    book = make_book()
    shocks = itertools.cycle(np.random.default_rng(0).uniform(0.85, 1.15, (64, 2)).tolist())
    # A call is never worth more than its underlying.
    worst = book[0]

    def step():
        nonlocal worst
        worst = revalue(worst, book, *next(shocks))

    time_steps(48, step, lambda: worst.block_until_ready())
    report(np.asarray(worst).mean(dtype=np.float64))


if __name__ == "__main__":
    main()
