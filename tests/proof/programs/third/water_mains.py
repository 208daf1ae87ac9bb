"""Finds the pumping power lost to friction in every segment of a water network as demand varies.
Slow: The Colebrook iteration is a chain of array operators, each a pass over memory.
Fixed: The same arithmetic runs in one elementwise kernel."""
# Cause: unfused-kernels

import math

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

SEGMENTS = 1 << 24
ITERATIONS = 6
VISCOSITY = 1.1e-6

friction_fused = cp.ElementwiseKernel(
    "float32 reynolds, float32 roughness",
    "float32 factor",
    f"""
    float root = 7.0f;
    for (int k = 0; k < {ITERATIONS}; ++k) {{
        root = -2.0f * log10f(roughness / 3.7f + 2.51f * root / reynolds);
    }}
    factor = 1.0f / (root * root);
    """,
    "colebrook",
)


def friction(reynolds: cp.ndarray, roughness: cp.ndarray) -> cp.ndarray:
    root = cp.full_like(reynolds, 7.0)
    for _ in range(ITERATIONS):  # Culprit.
        root = -2.0 * cp.log10(roughness / 3.7 + 2.51 * root / reynolds)  # Culprit.
    return 1.0 / (root * root)  # Culprit.


def survey() -> tuple[cp.ndarray, cp.ndarray, cp.ndarray]:
    draws = cp.asarray(np.random.default_rng(9).random((3, SEGMENTS), dtype=np.float32))
    bore = 0.1 + 0.5 * draws[0]
    speed = 0.4 + 1.6 * draws[1]
    roughness = (2e-5 + 1e-3 * draws[2]) / bore
    watts_per_metre = 125 * math.pi * bore * speed * speed * speed
    return speed * bore / VISCOSITY, roughness, watts_per_metre


def main() -> None:
    solve = friction_fused if wants_fixed() else friction
    reynolds, roughness, watts_per_metre = survey()
    losses: list[cp.ndarray] = []

    def step() -> None:
        demand = 1 + 0.4 * math.sin(0.26 * len(losses))
        factor = solve(demand * reynolds, roughness)  # Culprit.
        losses.append((factor * watts_per_metre).sum() * demand**3)

    time_steps(90, step, cp.cuda.Device().synchronize)
    report(sum(float(loss) for loss in losses) / SEGMENTS)


if __name__ == "__main__":
    main()
