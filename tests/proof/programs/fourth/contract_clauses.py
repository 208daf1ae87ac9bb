"""This program tags every token of long contracts with a kind of clause, using a transformer encoder.
Slow: Attention is spelled out as separate operators, each of which passes over the whole score matrix.
Fixed: Attention is one fused operator."""
# Cause: unfused-kernels

import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

CONTRACTS = 6
TOKENS = 2048
VOCABULARY = 8000
WIDTH = 768
HEADS = 12
KINDS = 40


def attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    scores = query @ key.transpose(-2, -1)  # Culprit.
    scores = scores / query.shape[-1] ** 0.5  # Culprit.
    weights = scores.softmax(dim=-1)  # Culprit.
    return weights @ value  # Culprit.


def attend_fused(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        return nn.functional.scaled_dot_product_attention(query, key, value)


class Layer(nn.Module):
    def __init__(self, fused: bool) -> None:
        super().__init__()
        self.attend = attend_fused if fused else attend
        self.norm = nn.LayerNorm(WIDTH)
        self.project = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, hidden: Tensor) -> Tensor:
        packed = self.project(self.norm(hidden)).unflatten(-1, (3, HEADS, WIDTH // HEADS))
        query, key, value = packed.permute(2, 0, 3, 1, 4)
        mixed = self.attend(query, key, value)  # Culprit.
        hidden = hidden + self.merge(mixed.transpose(1, 2).flatten(2))
        return hidden + self.feed(hidden)


@torch.inference_mode()
def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(8)
    with torch.device("cuda"):
        layers = [Layer(fixed) for _ in range(4)]
        tagger = nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), *layers, nn.Linear(WIDTH, KINDS)).half()
        tokens = torch.randint(VOCABULARY, (CONTRACTS, TOKENS))
        confidence = torch.zeros(CONTRACTS, TOKENS)

    def step() -> None:
        confidence.copy_(tagger(tokens).float().softmax(dim=-1).amax(dim=-1))

    time_steps(22, step, torch.cuda.synchronize)
    report(confidence.sum())


if __name__ == "__main__":
    main()
