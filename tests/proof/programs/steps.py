"""Helpers shared by the Python programs. They import no framework."""

import json
import sys
import time
from collections.abc import Callable

WARM_UP_STEPS = 3


def wants_fixed() -> bool:
    if sys.argv[1:] not in (["slow"], ["mended"]):
        sys.exit(f"usage: {sys.argv[0]} slow|mended")
    return sys.argv[1] == "mended"


def time_steps(steps: int, step: Callable[[], object], wait: Callable[[], object]) -> None:
    for _ in range(WARM_UP_STEPS):
        step()
    wait()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    wait()
    print(json.dumps({"step_us": (time.perf_counter() - start) / steps * 1e6}), flush=True)


def report(checksum) -> None:
    print(json.dumps({"checksum": float(checksum)}), flush=True)
