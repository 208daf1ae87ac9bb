"""Scores the binding of antibodies to their antigens with a small transformer over the joined sequences.
Slow: Attention is written as separate operators, each of which passes over the whole score matrix.
Fixed: Attention is one fused operator."""
# Cause: unfused-kernels

from collections.abc import Callable

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed
from torch import Tensor, nn

COMPLEXES = 32
RESIDUES = 1024
WIDTH = 256
HEADS = 8

Attention = Callable[[Tensor, Tensor, Tensor], Tensor]


def plain_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores = q @ k.transpose(-2, -1)  # Culprit.
    scores = scores * q.shape[-1] ** -0.5  # Culprit.
    weights = scores.softmax(dim=-1)  # Culprit.
    return weights @ v  # Culprit.


class Block(nn.Module):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.attention = attention
        self.before_attention = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        heads = self.qkv(self.before_attention(x)).unflatten(-1, (3, HEADS, WIDTH // HEADS))
        q, k, v = heads.permute(2, 0, 3, 1, 4)
        mixed = self.attention(q, k, v)  # Culprit.
        x = x + self.merge(mixed.transpose(1, 2).flatten(2))
        return x + self.feed_forward(x)


@torch.no_grad()
def main() -> None:
    attention = F.scaled_dot_product_attention if wants_fixed() else plain_attention
    torch.manual_seed(9)
    encoder = nn.Sequential(nn.Embedding(21, WIDTH), *(Block(attention) for _ in range(4)))
    encoder = encoder.to("cuda", torch.float16).eval()
    readout = nn.Linear(WIDTH, 8).to("cuda", torch.float16)
    sequences = torch.randint(21, (COMPLEXES, RESIDUES)).cuda()
    affinity = torch.zeros(COMPLEXES, 8, device="cuda")

    def step() -> None:
        affinity.copy_(F.softplus(readout(encoder(sequences).mean(dim=1))))

    time_steps(25, step, torch.cuda.synchronize)
    report(affinity.sum())


if __name__ == "__main__":
    main()
