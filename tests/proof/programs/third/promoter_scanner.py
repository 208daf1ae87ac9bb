"""Scores stretches of DNA for promoter activity with a bank of learned motifs.
Slow: A Python loop encodes the bases one at a time while the GPU waits.
Fixed: NumPy encodes the whole batch through a lookup table."""
# Cause: host-bound

import numpy as np
import torch
from steps import report, time_steps, wants_fixed
from torch import nn

DEVICE = "cuda"
BATCH = 256
LENGTH = 1200
BATCHES = 6
CODES = {"A": 0, "C": 1, "G": 2, "T": 3, "N": 4}
TABLE = np.array([CODES.get(chr(byte), 4) for byte in range(256)], dtype=np.uint8)


def read_genome() -> list[list[str]]:
    letters = np.frombuffer(b"AAACCGGTTTN", dtype=np.uint8)
    genome = np.random.default_rng(5).choice(letters, (BATCHES, BATCH, LENGTH))
    return [[row.tobytes().decode() for row in batch] for batch in genome]


def encode_by_base(sequences: list[str]) -> np.ndarray:
    rows = []
    for sequence in sequences:  # Culprit.
        rows.append([CODES[base] for base in sequence])  # Culprit.
    return np.array(rows, dtype=np.uint8)  # Culprit.


def encode_by_table(sequences: list[str]) -> np.ndarray:
    letters = np.frombuffer("".join(sequences).encode(), dtype=np.uint8)
    return TABLE.take(letters).reshape(len(sequences), -1)


class Scanner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bases = nn.Embedding(len(CODES), 8)
        self.motifs = nn.Conv1d(8, 64, 15)
        self.grammar = nn.Conv1d(64, 64, 5)
        self.activity = nn.Linear(64, 1)

    def forward(self, codes: torch.Tensor) -> torch.Tensor:
        matches = self.motifs(self.bases(codes.int()).transpose(1, 2)).relu()
        modules = self.grammar(nn.functional.max_pool1d(matches, 8)).relu()
        return self.activity(modules.amax(dim=-1)).sigmoid()


def main() -> None:
    encode = encode_by_table if wants_fixed() else encode_by_base
    torch.manual_seed(5)
    scanner = Scanner().to(DEVICE).requires_grad_(False)
    batches = read_genome()
    scores: list[torch.Tensor] = []

    def step() -> None:
        codes = encode(batches[len(scores) % BATCHES])  # Culprit.
        scores.append(scanner(torch.from_numpy(codes).to(DEVICE)))

    time_steps(15, step, torch.cuda.synchronize)
    report(torch.cat(scores).sum())


if __name__ == "__main__":
    main()
