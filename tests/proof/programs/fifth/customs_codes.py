"""Suggests a tariff chapter for each description of goods in a batch of customs declarations.
Slow: Python hashes the character trigrams one by one while the GPU waits.
Fixed: NumPy computes the same hashes for the whole batch."""
# Cause: host-bound

import random

import numpy as np
import torch
from steps import report, time_steps, wants_fixed
from torch import nn

LINES = 512
LENGTH = 128
BUCKETS = 32749
CHAPTERS = 96
GOODS = ("cotton shirts", "steel bolts", "frozen prawns", "oak veneer", "printed circuits", "olive oil")
DETAILS = ("in cartons", "galvanised", "for retail sale", "not knitted", "on pallets", "samples only")


def declarations() -> list[bytes]:
    rng = random.Random(6)
    lines = (
        f"{rng.randrange(9000)} kg {rng.choice(GOODS)}, {', '.join(rng.sample(DETAILS, 5))}"
        for _ in range(LINES)
    )
    return [line.encode().ljust(LENGTH + 2) for line in lines]


def trigrams_in_python(lines: list[bytes]) -> torch.Tensor:
    rows = []
    for line in lines:  # Culprit.
        row = []
        for i in range(LENGTH):  # Culprit.
            row.append((line[i] * 66049 + line[i + 1] * 257 + line[i + 2]) % BUCKETS)  # Culprit.
        rows.append(row)
    return torch.tensor(rows, dtype=torch.int32)  # Culprit.


def trigrams_in_numpy(lines: list[bytes]) -> torch.Tensor:
    text = np.frombuffer(b"".join(lines), dtype=np.uint8).reshape(len(lines), -1).astype(np.int32)
    return torch.from_numpy((text[:, :-2] * 66049 + text[:, 1:-1] * 257 + text[:, 2:]) % BUCKETS)


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(BUCKETS, 128)
        self.features = nn.Linear(128, 512)
        self.chapters = nn.Linear(512, CHAPTERS)

    def forward(self, trigrams: torch.Tensor) -> torch.Tensor:
        strongest = self.features(self.embedding(trigrams)).amax(dim=1)
        return self.chapters(strongest.relu()).float().softmax(dim=1)


def main() -> None:
    encode = trigrams_in_numpy if wants_fixed() else trigrams_in_python
    torch.manual_seed(6)
    model = Classifier().half().cuda().requires_grad_(False)
    lines = declarations()
    certainty = torch.zeros(LINES, device="cuda")

    def step() -> None:
        trigrams = encode(lines)  # Culprit.
        certainty.add_(model(trigrams.cuda()).amax(dim=1))

    time_steps(20, step, torch.cuda.synchronize)
    report(certainty.sum())


if __name__ == "__main__":
    main()
