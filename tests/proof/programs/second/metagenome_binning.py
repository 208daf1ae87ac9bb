"""Estimates the species mix of a soil sample by classifying its DNA reads.
Slow: bases are turned into tokens one by one in Python while the GPU waits.
Fixed: a byte translation table encodes the whole batch at once.
"""
# Cause: host-bound

import itertools
import random

import numpy as np
import torch
from steps import report, time_steps, wants_fixed
from torch import nn

READS, LENGTH, WORD, WIDTH, SPECIES = 1024, 128, 8, 3072, 256
TOKENS = {"A": 0, "C": 1, "G": 2, "T": 3}
TOKEN_TABLE = bytes.maketrans(b"ACGT", bytes(range(4)))


def sequence_sample(batches: int) -> list[list[str]]:
    rng = random.Random(41)
    genome = "".join(rng.choices("ACGT", k=50_000))
    starts = [rng.sample(range(len(genome) - LENGTH), READS) for _ in range(batches)]
    return [[genome[start : start + LENGTH] for start in batch] for batch in starts]


def encode_by_base(reads: list[str]) -> np.ndarray:
    return np.array([[TOKENS[base] for base in read] for read in reads], dtype=np.uint8)  # Culprit.


def encode_by_table(reads: list[str]) -> np.ndarray:
    tokens = bytearray("".join(reads), "ascii").translate(TOKEN_TABLE)
    return np.frombuffer(tokens, dtype=np.uint8).reshape(len(reads), LENGTH)


class ReadClassifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(len(TOKENS), 32)
        self.words = nn.Sequential(nn.Linear(WORD * 32, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU())
        self.head = nn.Linear(WIDTH, SPECIES)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        words = self.embed(tokens.long()).view(len(tokens), LENGTH // WORD, -1)
        return self.head(self.words(words).mean(dim=1)).float().softmax(dim=1)


@torch.no_grad()
def main() -> None:
    encode = encode_by_table if wants_fixed() else encode_by_base
    torch.manual_seed(41)
    batches = itertools.cycle(sequence_sample(4))
    with torch.device("cuda"):
        model = ReadClassifier().half().eval()
        abundance = torch.zeros(SPECIES)

    def classify_batch() -> None:
        tokens = torch.from_numpy(encode(next(batches)))
        abundance.add_(model(tokens.to("cuda", non_blocking=True)).sum(dim=0))

    time_steps(18, classify_batch, torch.cuda.synchronize)
    report(abundance.max().item())


if __name__ == "__main__":
    main()
