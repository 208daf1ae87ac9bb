"""This program infers plasma profiles from a small batch of magnetic signals with a wide residual network.
Slow: Autocast converts every weight matrix from single to half precision on every call.
Fixed: The weight matrices are converted once, when the model is loaded."""
# Cause: conversion-kernels

import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor, nn

SLICES = 32
COILS = 512
WIDTH = 8192
DEPTH = 6
RADII = 128


class Reconstruction(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.inlet = nn.Linear(COILS, WIDTH)
        self.trunk = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(DEPTH))
        self.outlet = nn.Linear(WIDTH, RADII)

    def forward(self, signals: Tensor) -> Tensor:
        hidden = self.inlet(signals)
        for layer in self.trunk:
            hidden = hidden + torch.relu(layer(hidden))  # Culprit.
        return self.outlet(hidden)


def stored_energy(pressure: Tensor, radius: Tensor) -> Tensor:
    return (nn.functional.softplus(pressure.float()) * radius).sum(dim=1)


@torch.no_grad()
def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(17)
    with torch.device("cuda"):
        model = Reconstruction().eval()
        voltages = torch.randn(SLICES, COILS)
        gains = 0.9 + 0.2 * torch.rand(COILS)
        radius = torch.linspace(0.0, 1.0, RADII)
        energy = torch.zeros(SLICES)
    if fixed:
        model.half()

    def step() -> None:
        signals = voltages * gains
        with torch.autocast("cuda", dtype=torch.float16):  # Culprit.
            pressure = model(signals)  # Culprit.
        energy.lerp_(stored_energy(pressure, radius), 0.2)

    time_steps(160, step, torch.cuda.synchronize)
    report(energy.sum())


if __name__ == "__main__":
    main()
