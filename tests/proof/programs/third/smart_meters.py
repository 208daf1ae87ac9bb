"""Compares each household's daily electricity readings with its usual profile, to flag tampering.
Slow: Every meter's readings are uploaded by a copy of their own.
Fixed: The readings are joined on the host and uploaded in one copy."""
# Cause: small-copies

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

METERS = 2000
READINGS = 96
DAYS = 7


def receive_week() -> list[list[np.ndarray]]:
    rng = np.random.default_rng(11)
    evening = np.exp(-(((np.arange(READINGS) - 76) / 10) ** 2))
    week = rng.gamma(4, 0.05, (DAYS, METERS, READINGS)) * (1 + 3 * evening)
    # Each meter reports in a message of its own.
    return [[message.astype(np.float32) for message in day] for day in week]


class Monitor:
    def __init__(self) -> None:
        self.today = cp.zeros((METERS, READINGS), dtype=cp.float32)
        self.usual = cp.full((METERS, READINGS), 1 / READINGS, dtype=cp.float32)
        self.suspicion = cp.zeros(METERS, dtype=cp.float32)

    def upload_each(self, messages: list[np.ndarray]) -> None:
        for meter, readings in enumerate(messages):  # Culprit.
            self.today[meter].set(readings)  # Culprit.

    def upload_joined(self, messages: list[np.ndarray]) -> None:
        self.today.set(np.concatenate(messages).reshape(METERS, READINGS))

    def compare(self) -> None:
        shape = self.today / self.today.sum(axis=1, keepdims=True)
        self.suspicion += (shape * cp.log(shape / self.usual)).sum(axis=1)
        self.usual += 0.1 * (shape - self.usual)


def main() -> None:
    fixed = wants_fixed()
    week = receive_week()
    monitor = Monitor()
    upload = monitor.upload_joined if fixed else monitor.upload_each
    day = 0

    def step() -> None:
        nonlocal day
        upload(week[day % DAYS])  # Culprit.
        monitor.compare()
        day += 1

    time_steps(12, step, cp.cuda.Device().synchronize)
    report(cp.asnumpy(monitor.suspicion).sum())


if __name__ == "__main__":
    main()
