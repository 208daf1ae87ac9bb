"""Trains a network that predicts the transit spectrum of an exoplanet from its atmosphere.
Slow: The matrix products run in full float32, which leaves the tensor cores idle.
Fixed: The matrix products may use TF32."""
# Cause: no-tensor-cores

import torch
from steps import report, time_steps, wants_fixed
from torch import nn

PARAMETERS = 32
WAVELENGTHS = 1024
WIDTH = 2048
BATCH = 8192


class Emulator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(PARAMETERS, WIDTH, device="cuda")
        self.hidden = nn.ModuleList(nn.Linear(WIDTH, WIDTH, device="cuda") for _ in range(4))
        self.spectrum = nn.Linear(WIDTH, WAVELENGTHS, device="cuda")

    def forward(self, atmosphere: torch.Tensor) -> torch.Tensor:
        x = self.embed(atmosphere)
        for layer in self.hidden:
            x = x + nn.functional.silu(layer(x))  # Culprit.
        return self.spectrum(x)  # Culprit.


def transit_depths(abundances: torch.Tensor) -> torch.Tensor:
    cross_sections = torch.rand(PARAMETERS, WAVELENGTHS, device="cuda") ** 8
    return torch.log1p(abundances.exp() @ cross_sections)


def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(4)
    atmospheres = torch.randn(BATCH, PARAMETERS, device="cuda")
    depths = transit_depths(atmospheres)
    torch.set_float32_matmul_precision("high" if fixed else "highest")  # Culprit.
    model = Emulator()
    weights = list(model.parameters())
    losses = []

    def step() -> None:
        loss = nn.functional.mse_loss(model(atmospheres), depths)  # Culprit.
        loss.backward()  # Culprit.
        with torch.no_grad():
            for weight in weights:
                weight.add_(weight.grad, alpha=-0.02)
        model.zero_grad()
        losses.append(loss.detach())

    time_steps(12, step, torch.cuda.synchronize)
    report(torch.stack(losses).sum())


if __name__ == "__main__":
    main()
