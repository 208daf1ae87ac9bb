"""Integrates a large population of FitzHugh-Nagumo neurons with varied inputs and thresholds.
Slow: each term of the equations is its own kernel with its own large temporary array.
Fixed: one elementwise kernel does the whole update.
"""
# Cause: unfused-kernels

import cupy as cp
from steps import report, time_steps, wants_fixed

NEURONS = 24_000_000
DT, RECOVERY_RATE, LEAK = 0.05, 0.08, 0.8

euler_kernel = cp.ElementwiseKernel(
    "float32 drive, float32 threshold, float32 dt, float32 rate, float32 leak",
    "float32 v, float32 w",
    """
    const float dv = v - v * v * v * (1.0f / 3.0f) - w + drive;
    const float dw = rate * (v + threshold - leak * w);
    v += dt * dv;
    w += dt * dw;
    """,
    "fitzhugh_nagumo",
)


class Population:
    def __init__(self, size: int) -> None:
        rng = cp.random.RandomState(19)
        self.voltage = rng.random_sample(size, dtype=cp.float32)
        self.recovery = cp.zeros(size, dtype=cp.float32)
        self.drive = rng.random_sample(size, dtype=cp.float32)
        self.threshold = rng.random_sample(size, dtype=cp.float32)

    def advance(self) -> None:
        v, w = self.voltage, self.recovery
        dv = v - v * v * v * (1.0 / 3.0) - w + self.drive  # Culprit.
        dw = RECOVERY_RATE * (v + self.threshold - LEAK * w)  # Culprit.
        v += DT * dv  # Culprit.
        w += DT * dw  # Culprit.

    def advance_in_one_pass(self) -> None:
        constants = [cp.float32(value) for value in (DT, RECOVERY_RATE, LEAK)]
        euler_kernel(self.drive, self.threshold, *constants, self.voltage, self.recovery)


def main() -> None:
    fixed = wants_fixed()
    neurons = Population(NEURONS)
    step = neurons.advance_in_one_pass if fixed else neurons.advance
    time_steps(90, step, cp.cuda.Device().synchronize)
    report(abs(cp.asnumpy(neurons.voltage[:100_000])).mean())


if __name__ == "__main__":
    main()
