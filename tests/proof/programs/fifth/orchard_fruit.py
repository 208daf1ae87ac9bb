"""Estimates how much ripe fruit the cameras of an orchard robot see in each part of the canopy.
Slow: The frames are uploaded from ordinary pageable memory.
Fixed: The cameras' buffers are pinned once."""
# Cause: pageable-copies

import itertools

import numpy as np
import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed

CAMERAS = 8
HEIGHT = 1536
WIDTH = 2048
BUFFERS = 2


def camera_buffers(pin: bool) -> list[torch.Tensor]:
    rng = np.random.default_rng(17)
    buffers = []
    for _ in range(BUFFERS):
        raw = rng.integers(0, 256, (CAMERAS, 3, HEIGHT, WIDTH), dtype=np.uint8)
        frames = torch.from_numpy(raw)  # Culprit.
        buffers.append(frames.pin_memory() if pin else frames)
    return buffers


def ripe_fraction(frames: torch.Tensor) -> torch.Tensor:
    red, green, blue = frames.unbind(dim=1)
    ripe = (red > 150) & (torch.maximum(green, blue) < 90)
    return F.avg_pool2d(ripe.half(), 8)


def clusters(fraction: torch.Tensor) -> torch.Tensor:
    # Only local peaks count, so that one apple is not counted in several cells.
    peaks = F.max_pool2d(fraction, 3, stride=1, padding=1)
    return ((fraction == peaks) & (fraction > 0.1)).sum(dim=(1, 2))


def main() -> None:
    ring = itertools.cycle(camera_buffers(pin=wants_fixed()))
    seen = torch.zeros(CAMERAS, dtype=torch.int64, device="cuda")

    def step() -> None:
        frames = next(ring).to("cuda")  # Culprit.
        seen.add_(clusters(ripe_fraction(frames)))

    time_steps(30, step, torch.cuda.synchronize)
    report(seen.sum())


if __name__ == "__main__":
    main()
