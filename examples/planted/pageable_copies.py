"""Batches go to the card from ordinary memory. Mended, they are pinned."""

import torch
from planted import time_steps, wants_mended

batch = torch.ones(8192, 1024, pin_memory=wants_mended())
weights = torch.ones(1024, 1024, device="cuda")
scores = torch.empty(8192, 1024, device="cuda")


def step() -> None:
    with torch.cuda.nvtx.range("load"):
        on_card = batch.to("cuda")
    with torch.cuda.nvtx.range("score"):
        torch.mm(on_card, weights, out=scores)


time_steps(60, step)
assert scores[-1, -1].item() == 1024
