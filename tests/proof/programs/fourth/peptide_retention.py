"""This program predicts from their sequences when peptides leave a separation column.
Slow: Python turns the sequences into numbers one letter at a time while the GPU waits.
Fixed: One NumPy table lookup turns the whole batch into numbers."""
# Cause: host-bound

import numpy as np
import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor, nn

ALPHABET = "-ACDEFGHIKLMNPQRSTVWY"
BATCH = 4096
LONGEST = 48

CODES = np.zeros(256, dtype=np.int64)
CODES[list(ALPHABET.encode())] = np.arange(len(ALPHABET))


def encode(peptides: list[str]) -> Tensor:
    rows = []
    for peptide in peptides:  # Culprit.
        rows.append([ALPHABET.index(letter) for letter in peptide.ljust(LONGEST, "-")])  # Culprit.
    return torch.tensor(rows)  # Culprit.


def encode_by_table(peptides: list[str]) -> Tensor:
    text = "".join(peptide.ljust(LONGEST, "-") for peptide in peptides).encode()
    return torch.from_numpy(CODES[np.frombuffer(text, dtype=np.uint8)].reshape(-1, LONGEST))


def digest(count: int) -> list[str]:
    random = np.random.default_rng(4)
    protein = "".join(random.choice(list(ALPHABET[1:]), 50000))
    starts = random.integers(len(protein) - LONGEST, size=count)
    lengths = random.integers(7, LONGEST, size=count)
    return [protein[start : start + length] for start, length in zip(starts, lengths, strict=True)]


def build_model() -> nn.Module:
    return nn.Sequential(
        nn.Embedding(len(ALPHABET), 64, padding_idx=0),
        nn.Flatten(),
        nn.Linear(64 * LONGEST, 2048),
        nn.GELU(),
        nn.Linear(2048, 1024),
        nn.GELU(),
        nn.Linear(1024, 1),
        nn.Softplus(),
    )


@torch.inference_mode()
def main() -> None:
    to_codes = encode_by_table if wants_fixed() else encode
    torch.manual_seed(4)
    with torch.device("cuda"):
        model = build_model().half()
    peptides = digest(BATCH)
    minutes = torch.zeros(BATCH, device="cuda")

    def step() -> None:
        codes = to_codes(peptides)  # Culprit.
        minutes.copy_(40.0 * model(codes.to("cuda")).squeeze(1))

    time_steps(12, step, torch.cuda.synchronize)
    report(minutes.sum())


if __name__ == "__main__":
    main()
