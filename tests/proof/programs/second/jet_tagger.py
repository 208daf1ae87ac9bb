"""Trains a deep-sets network that tells which kind of particle started a collider jet.
Slow: the float32 layers run on the ordinary cores, forwards and backwards.
Fixed: matrix products may use TF32 tensor cores.
"""
# Cause: no-tensor-cores

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed
from torch import nn

JETS, PARTICLES, FEATURES, WIDTH, FLAVOURS = 512, 64, 16, 1024, 8
LEARNING_RATE = 0.01


class JetTagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(FEATURES, WIDTH)
        self.hidden = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(2))
        self.classify = nn.Linear(WIDTH, FLAVOURS)

    def forward(self, particles: torch.Tensor) -> torch.Tensor:
        x = F.relu(self.embed(particles))
        for layer in self.hidden:
            x = F.relu(layer(x))  # Culprit.
        return self.classify(x.mean(dim=1))


def main() -> None:
    if wants_fixed():
        torch.set_float32_matmul_precision("high")
    torch.manual_seed(11)
    with torch.device("cuda"):
        model = JetTagger()
        flavours = torch.randint(FLAVOURS, (JETS,))
        signatures = torch.randn(FLAVOURS, 1, FEATURES)
        jets = signatures[flavours] + torch.randn(JETS, PARTICLES, FEATURES)
    losses: list[torch.Tensor] = []

    def train_step() -> None:
        model.zero_grad(set_to_none=True)
        loss = F.cross_entropy(model(jets), flavours)
        loss.backward()  # Culprit.
        with torch.no_grad():
            for parameter in model.parameters():
                assert parameter.grad is not None
                parameter.add_(parameter.grad, alpha=-LEARNING_RATE)
        losses.append(loss.detach())

    time_steps(12, train_step, torch.cuda.synchronize)
    report(losses[-1].item())


if __name__ == "__main__":
    main()
