"""Bounces grains on a vibrating sieve deck and measures how high the bed is thrown.
Slow: The bounce indexes with a boolean mask, so the host waits for the GPU to count the hits each time.
Fixed: The bounce selects with torch.where, which never waits."""
# Cause: sync-bound

import math
from dataclasses import dataclass

import torch
from steps import report, time_steps, wants_fixed

DEVICE = "cuda"
GRAINS = 200_000
TICKS_PER_CYCLE = 40
TICK = 1e-3
STROKE = 0.003
OMEGA = 2 * math.pi / (TICKS_PER_CYCLE * TICK)
RESTITUTION = 0.45


@dataclass
class Bed:
    height: torch.Tensor
    speed: torch.Tensor
    drag: torch.Tensor

    def fly(self) -> None:
        self.speed.mul_(self.drag).sub_(9.81 * TICK)
        self.height.add_(self.speed, alpha=TICK)

    def bounce_masked(self, deck: float, kick: float) -> None:
        hit = self.height < deck
        self.speed[hit] = kick - RESTITUTION * self.speed[hit]  # Culprit.
        self.height[hit] = 2 * deck - self.height[hit]  # Culprit.

    def bounce_selected(self, deck: float, kick: float) -> None:
        hit = self.height < deck
        self.speed = torch.where(hit, kick - RESTITUTION * self.speed, self.speed)
        self.height = torch.where(hit, 2 * deck - self.height, self.height)


def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(4)
    bed = Bed(
        height=0.05 * torch.rand(GRAINS, device=DEVICE),
        speed=0.2 * torch.randn(GRAINS, device=DEVICE),
        drag=1 - 0.004 * torch.rand(GRAINS, device=DEVICE),
    )
    bounce = bed.bounce_selected if fixed else bed.bounce_masked
    throws = []

    def cycle() -> None:
        for tick in range(TICKS_PER_CYCLE):
            phase = OMEGA * tick * TICK
            deck_speed = STROKE * OMEGA * math.cos(phase)
            bed.fly()
            bounce(STROKE * math.sin(phase), (1 + RESTITUTION) * deck_speed)  # Culprit.
        throws.append(bed.height.square().mean().sqrt())

    time_steps(20, cycle, torch.cuda.synchronize)
    report(1000 * torch.stack(throws).sum())


if __name__ == "__main__":
    main()
