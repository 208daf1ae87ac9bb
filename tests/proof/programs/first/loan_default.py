"""Trains a wide residual network that predicts loan defaults from account features.

Slow: the float32 matrix products run without tensor cores.
Fixed: TF32 is allowed for them.
"""
# Cause: no-tensor-cores

import torch
import torch.nn.functional as F
from torch import nn

from steps import report, time_steps, wants_fixed

BATCH, FEATURES, WIDTH, DEPTH = 8192, 256, 2048, 4


class DefaultModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Linear(FEATURES, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(DEPTH))
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, accounts):
        hidden = self.stem(accounts)
        for layer in self.layers:
            hidden = hidden + F.relu(layer(hidden))  # Culprit.
        return self.head(hidden).squeeze(1)


def make_batch():
    accounts = torch.randn(BATCH, FEATURES, device="cuda")
    stress = accounts[:, :8].sum(1) + torch.randn(BATCH, device="cuda")
    return accounts, (stress > 2.0).float()


def main():
    if wants_fixed():
        torch.set_float32_matmul_precision("high")
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = DefaultModel()
    optimizer = torch.optim.SGD(model.parameters(), lr=5e-4, momentum=0.9)
    batches = [make_batch() for _ in range(4)]
    losses: list[torch.Tensor] = []

    def step():
        accounts, defaulted = batches[len(losses) % len(batches)]
        optimizer.zero_grad()
        loss = F.binary_cross_entropy_with_logits(model(accounts), defaulted)
        loss.backward()  # Culprit.
        optimizer.step()
        losses.append(loss.detach())

    time_steps(10, step, torch.cuda.synchronize)
    report(torch.stack(losses).mean())


if __name__ == "__main__":
    main()
