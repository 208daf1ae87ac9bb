"""Each layer hands its result to the next through the host. Fixed: the result stays on the GPU."""

import torch
from planted import time_steps, wants_fixed

fixed = wants_fixed()
inputs = torch.ones(4096, 1024, device="cuda")
weights = torch.full((1024, 1024), 1 / 1024, device="cuda")
on_host = torch.empty(4096, 1024, pin_memory=True)
outputs = torch.empty_like(inputs)


def step() -> None:
    values = inputs
    for _ in range(3):
        with torch.cuda.nvtx.range("layer"):
            values = values @ weights
        if not fixed:
            with torch.cuda.nvtx.range("hand over"):
                values = on_host.copy_(values).to("cuda")
    torch.add(values, 1, out=outputs)


time_steps(40, step)
assert outputs[-1, -1].item() == 2
