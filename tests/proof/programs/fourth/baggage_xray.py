"""This program turns dual-energy X-ray pictures of baggage into a map of dense organic material.
Slow: Each stage returns a NumPy array, which the next stage uploads again.
Fixed: The stages hand GPU arrays to one another."""
# Cause: round-trips

from dataclasses import dataclass
from typing import TypeAlias

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

ROWS = 1536
COLUMNS = 2048
OPEN_BEAM = 60000.0

Picture: TypeAlias = np.ndarray | cp.ndarray


@dataclass
class Pipeline:
    stay_on_gpu: bool

    def load(self, picture: Picture) -> cp.ndarray:
        return cp.asarray(picture)  # Culprit.

    def hand_over(self, picture: cp.ndarray) -> Picture:
        return picture if self.stay_on_gpu else cp.asnumpy(picture)  # Culprit.

    def attenuation(self, counts: cp.ndarray) -> Picture:
        depth = cp.log(counts * (1.0 / OPEN_BEAM)) * -1.0
        return self.hand_over(depth)  # Culprit.

    def smooth(self, picture: Picture) -> Picture:
        depth = self.load(picture)  # Culprit.
        blurred = (depth[:-2] + depth[1:-1] + depth[2:]) * (1.0 / 3.0)
        return self.hand_over(blurred)  # Culprit.

    def organic_load(self, low: Picture, high: Picture) -> cp.ndarray:
        soft, hard = self.load(low), self.load(high)  # Culprit.
        return cp.maximum(hard * 2.6 + soft * -1.2, 0.0)


def scan_bag() -> tuple[cp.ndarray, cp.ndarray]:
    random = np.random.default_rng(30)
    organic, metal = random.random((2, ROWS // 64, COLUMNS // 64), dtype=np.float32)

    def expose(depth: np.ndarray) -> cp.ndarray:
        counts = OPEN_BEAM * np.exp(-depth)
        return cp.asarray(counts.repeat(64, axis=0).repeat(64, axis=1))

    return expose(1.2 * organic + 1.3 * metal), expose(organic + 0.6 * metal)


def main() -> None:
    pipeline = Pipeline(stay_on_gpu=wants_fixed())
    low_counts, high_counts = scan_bag()
    overlay = cp.zeros((ROWS - 2, COLUMNS), dtype=cp.float32)

    def step() -> None:
        low = pipeline.smooth(pipeline.attenuation(low_counts))
        high = pipeline.smooth(pipeline.attenuation(high_counts))
        cp.add(overlay, pipeline.organic_load(low, high), out=overlay)

    time_steps(16, step, cp.cuda.Device().synchronize)
    report(overlay.get().mean(dtype=np.float64))


if __name__ == "__main__":
    main()
