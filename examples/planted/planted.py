"""Helpers for the PyTorch scripts with an injected bottleneck; see planted.cuh."""

import json
import sys
import time
from collections.abc import Callable

import torch


def wants_fixed() -> bool:
    if sys.argv[1:] not in (["slow"], ["mended"]):
        sys.exit(f"usage: {sys.argv[0]} slow|mended")
    return sys.argv[1] == "mended"


def time_steps(steps: int, step: Callable[[], None]) -> None:
    step()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    torch.cuda.synchronize()
    print(json.dumps({"step_us": (time.perf_counter() - start) / steps * 1e6}))
