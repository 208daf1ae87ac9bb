"""The loss is fetched with .item() in every step. Fixed: the losses are kept on the GPU."""

import torch
from planted import time_steps, wants_fixed

fixed = wants_fixed()
errors = torch.ones(1 << 24, device="cuda")
losses: list[torch.Tensor | float] = []


def step() -> None:
    with torch.cuda.nvtx.range("loss"):
        loss = errors.sum()
        losses.append(loss if fixed else loss.item())


time_steps(1000, step)
assert float(losses[-1]) == 1 << 24
