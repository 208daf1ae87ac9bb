"""Totals the carbon dioxide of each class of ship from position reports, under a range of speed limits.
Slow: Millions of atomic additions land on the same six totals.
Fixed: They are spread over many copies of the totals, which are summed afterwards."""
# Cause: atomic-contention

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

REPORTS = 1 << 23
FLEET_SHARE = (0.45, 0.25, 0.15, 0.08, 0.05, 0.02)
DESIGN_KNOTS = (14.0, 22.0, 15.0, 20.0, 11.0, 24.0)
CLASSES = len(FLEET_SHARE)
COPIES = 4096

emitted_tonnes = cp.ElementwiseKernel(
    "float32 knots, float32 design, float32 megawatts",
    "float64 tonnes",
    """
    const float ratio = knots / design;
    const float load = fminf(ratio * ratio * ratio, 1.0f);
    tonnes = 0.055f * megawatts * load * (1.28f - 0.71f * load + 0.455f * load * load);
    """,
    "emitted_tonnes",
)


def read_reports() -> tuple[cp.ndarray, ...]:
    rng = np.random.default_rng(12)
    by_percentile = np.repeat(np.arange(CLASSES, dtype=np.int32), [round(100 * s) for s in FLEET_SHARE])
    kind = by_percentile[rng.integers(100, size=REPORTS)]
    design = np.array(DESIGN_KNOTS, dtype=np.float32)[kind]
    knots = design * (0.5 + 0.5 * rng.random(REPORTS, dtype=np.float32))
    megawatts = 4 + 30 * rng.random(REPORTS, dtype=np.float32)
    return tuple(cp.asarray(column) for column in (kind, design, knots, megawatts))


def total_directly(kind: cp.ndarray, tonnes: cp.ndarray) -> cp.ndarray:
    totals = cp.zeros(CLASSES)
    cp.add.at(totals, kind, tonnes)  # Culprit.
    return totals


def total_in_copies(slots: cp.ndarray, tonnes: cp.ndarray) -> cp.ndarray:
    totals = cp.zeros(COPIES * CLASSES)
    cp.add.at(totals, slots, tonnes)
    return totals.reshape(COPIES, CLASSES).sum(axis=0)


def main() -> None:
    fixed = wants_fixed()
    kind, design, knots, megawatts = read_reports()
    slots = kind + cp.asarray(np.arange(REPORTS, dtype=np.int32) % COPIES * CLASSES) if fixed else None
    inventories: list[cp.ndarray] = []

    def step() -> None:
        limited = cp.minimum(knots, 24 - 0.4 * len(inventories))
        tonnes = emitted_tonnes(limited, design, megawatts)
        if fixed:
            inventories.append(total_in_copies(slots, tonnes))
        else:
            inventories.append(total_directly(kind, tonnes))  # Culprit.

    time_steps(22, step, cp.cuda.Device().synchronize)
    report(sum(cp.asnumpy(totals) @ np.arange(1, CLASSES + 1) for totals in inventories))


if __name__ == "__main__":
    main()
