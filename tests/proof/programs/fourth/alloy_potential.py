"""This program evaluates a neural potential for an alloy, with its gradient for the forces on the atoms.
Slow: The matrix products run in full single precision, without the tensor cores.
Fixed: The matrix products may use TF32."""
# Cause: no-tensor-cores

import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor, nn

ATOMS = 16384
NEIGHBOURS = 24
SHELLS = 128
WIDTH = 2048


class Potential(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(SHELLS, WIDTH)
        self.blocks = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.readout = nn.Parameter(torch.rand(WIDTH) / WIDTH)

    def forward(self, descriptors: Tensor) -> Tensor:
        hidden = torch.tanh(self.embed(descriptors))  # Culprit.
        for block in self.blocks:
            hidden = hidden + nn.functional.silu(block(hidden))  # Culprit.
        return hidden @ self.readout


def describe(distances: Tensor, shells: Tensor) -> Tensor:
    return torch.exp(-8.0 * (distances[:, :, None] - shells).square()).sum(dim=1)


def main() -> None:
    torch.set_float32_matmul_precision("high" if wants_fixed() else "highest")  # Culprit.
    torch.manual_seed(3)
    with torch.device("cuda"):
        model = Potential().requires_grad_(False)
        distances = 2.2 + 3.5 * torch.rand(ATOMS, NEIGHBOURS)
        shells = torch.linspace(2.0, 6.0, SHELLS)
    results: dict[str, Tensor] = {}

    def step() -> None:
        descriptors = describe(distances, shells).requires_grad_()
        energies = model(descriptors)  # Culprit.
        (slopes,) = torch.autograd.grad(energies.sum(), descriptors)  # Culprit.
        results["energy"] = energies.detach().abs().mean()
        results["slope"] = slopes.norm()

    time_steps(14, step, torch.cuda.synchronize)
    report(results["energy"] + results["slope"])


if __name__ == "__main__":
    main()
