"""Scores long windows of server log events by how much they surprise a transformer encoder.
Slow: Attention is a chain of separate operators, each of which passes over the whole score matrix.
Fixed: Attention is one fused kernel."""
# Cause: unfused-kernels

from collections.abc import Callable

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

DEVICE = "cuda"
WINDOWS = 8
EVENTS = 2048
TEMPLATES = 512
WIDTH = 384
HEADS = 8

Attention = Callable[[Tensor, Tensor, Tensor], Tensor]


def plain_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    scores = query @ key.transpose(-2, -1)  # Culprit.
    scores = scores / query.shape[-1] ** 0.5  # Culprit.
    weights = scores.softmax(dim=-1)  # Culprit.
    return weights @ value  # Culprit.


def fused_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        return F.scaled_dot_product_attention(query, key, value)


class Block(nn.Module):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.attention = attention
        self.norm = nn.LayerNorm(WIDTH)
        self.project = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, state: Tensor) -> Tensor:
        packed = self.project(self.norm(state)).unflatten(-1, (3, HEADS, -1))
        query, key, value = packed.permute(2, 0, 3, 1, 4)
        mixed = self.attention(query, key, value)  # Culprit.
        state = state + self.merge(mixed.transpose(1, 2).flatten(2))
        return state + self.feed(state)


def main() -> None:
    attention = fused_attention if wants_fixed() else plain_attention
    torch.manual_seed(3)
    blocks = [Block(attention) for _ in range(3)]
    model = nn.Sequential(nn.Embedding(TEMPLATES, WIDTH), *blocks, nn.Linear(WIDTH, TEMPLATES))
    model.to(DEVICE, torch.float16).requires_grad_(False)
    events = torch.randint(TEMPLATES, (WINDOWS, EVENTS), device=DEVICE)
    surprise = torch.zeros(WINDOWS, device=DEVICE)

    def step() -> None:
        likelihood = model(events).log_softmax(dim=-1).gather(-1, events.unsqueeze(-1))
        surprise.sub_(likelihood.mean(dim=(1, 2), dtype=torch.float32))

    time_steps(35, step, torch.cuda.synchronize)
    report(surprise.sum())


if __name__ == "__main__":
    main()
