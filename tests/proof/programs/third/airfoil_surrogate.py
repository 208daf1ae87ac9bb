"""Trains a network that predicts the pressure around an airfoil from its shape and flight conditions.
Slow: The matrix products run in full float32, without tensor cores.
Fixed: They are allowed to use TF32."""
# Cause: no-tensor-cores

import torch
from steps import report, time_steps, wants_fixed
from torch import nn

DEVICE = "cuda"
CASES = 16384
PARAMETERS = 32
WIDTH = 1536
TAPS = 128
LEARNING_RATE = 0.02


class Surrogate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lift = nn.Linear(PARAMETERS, WIDTH, device=DEVICE)
        self.hidden = nn.ModuleList(nn.Linear(WIDTH, WIDTH, device=DEVICE) for _ in range(3))
        self.head = nn.Linear(WIDTH, TAPS, device=DEVICE)

    def forward(self, cases: torch.Tensor) -> torch.Tensor:
        state = self.lift(cases)
        for layer in self.hidden:
            state = nn.functional.silu(layer(state))  # Culprit.
        return self.head(state)


def wind_tunnel() -> tuple[torch.Tensor, torch.Tensor]:
    cases = torch.randn(CASES, PARAMETERS, device=DEVICE)
    chord = torch.linspace(0.02, 1, TAPS, device=DEVICE)
    incidence, camber = cases[:, :1], cases[:, 1:2]
    pressure = -(1 + 0.3 * incidence) * ((1 - chord) / chord).sqrt() + camber * chord * (1 - chord)
    return cases, pressure


def main() -> None:
    torch.set_float32_matmul_precision("high" if wants_fixed() else "highest")  # Culprit.
    torch.manual_seed(1)
    model = Surrogate()
    cases, pressure = wind_tunnel()
    losses = []

    def step() -> None:
        loss = nn.functional.smooth_l1_loss(model(cases), pressure)  # Culprit.
        loss.backward()  # Culprit.
        with torch.no_grad():
            for weight in model.parameters():
                weight.sub_(weight.grad, alpha=LEARNING_RATE)
        model.zero_grad()
        losses.append(loss.detach())

    time_steps(14, step, torch.cuda.synchronize)
    report(torch.stack(losses).sum())


if __name__ == "__main__":
    main()
