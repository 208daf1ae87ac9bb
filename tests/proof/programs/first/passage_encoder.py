"""Embeds batches of text passages with a transformer encoder for a search index.

Slow: the encoder runs in float32, so its matrix products use no tensor cores.
Fixed: it runs under bfloat16 autocast.
"""
# Cause: no-tensor-cores

import torch
import torch.nn.functional as F
from torch import nn

from steps import report, time_steps, wants_fixed

VOCABULARY, PASSAGES, LENGTH, WIDTH, HEADS = 30528, 64, 128, 1024, 16


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.project = nn.Linear(WIDTH, WIDTH)
        self.feed_norm = nn.LayerNorm(WIDTH)
        self.expand = nn.Linear(WIDTH, 4 * WIDTH)
        self.contract = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x):
        qkv = self.qkv(self.attention_norm(x))  # Culprit.
        q, k, v = qkv.unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        context = F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        x = x + self.project(context)  # Culprit.
        hidden = F.gelu(self.expand(self.feed_norm(x)))  # Culprit.
        return x + self.contract(hidden)  # Culprit.


class PassageEncoder(nn.Module):
    def __init__(self, depth=4):
        super().__init__()
        self.words = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Parameter(0.02 * torch.randn(LENGTH, WIDTH))
        self.blocks = nn.Sequential(*(Block() for _ in range(depth)))

    def forward(self, tokens):
        states = self.blocks(self.words(tokens) + self.positions)
        return states.mean(1)


@torch.no_grad()
def main():
    fixed = wants_fixed()
    torch.manual_seed(0)
    with torch.device("cuda"):
        encoder = PassageEncoder().eval()
    corpus = torch.randint(VOCABULARY, (16, PASSAGES, LENGTH), device="cuda")
    index: list[torch.Tensor] = []

    def step():
        tokens = corpus[len(index) % len(corpus)]
        if fixed:
            with torch.autocast("cuda", dtype=torch.bfloat16):
                index.append(encoder(tokens))
        else:
            index.append(encoder(tokens))

    time_steps(10, step, torch.cuda.synchronize)
    report(torch.cat(index).float().abs().mean())


if __name__ == "__main__":
    main()
