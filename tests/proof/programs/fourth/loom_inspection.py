"""This program looks for flaws in woven cloth by comparing line-scan pictures with their shifted selves.
Slow: The pictures are uploaded from pageable host memory.
Fixed: The camera's buffers are pinned."""
# Cause: pageable-copies

import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor
from torch.nn import functional

BUFFERS = 2
LINES = 4096
COLUMNS = 4096
REPEAT = 16
PATCH = 8


def fill_buffer(buffer: Tensor, seed: int) -> None:
    generator = torch.Generator().manual_seed(seed)
    threads = torch.sin(torch.arange(COLUMNS) * (2.0 * torch.pi / REPEAT))
    strip = 0.5 + 0.2 * threads + 0.05 * torch.rand(LINES // 16, COLUMNS, generator=generator)
    buffer.view(16, -1, COLUMNS).copy_(strip)
    # A missing warp thread shows as a dark line along the cloth.
    buffer[:, 700 + 31 * seed] *= 0.3


def flaw_map(picture: Tensor, lighting: Tensor) -> Tensor:
    even = picture * lighting
    mismatch = (even[:, REPEAT:] - even[:, :-REPEAT]).abs_()
    return functional.avg_pool2d(mismatch[None], PATCH)[0]


def severity(flaws: Tensor) -> Tensor:
    return torch.relu(flaws - 1.5 * flaws.mean()).sum()


def main() -> None:
    fixed = wants_fixed()
    buffers = [torch.empty(LINES, COLUMNS, pin_memory=fixed) for _ in range(BUFFERS)]  # Culprit.
    for seed, buffer in enumerate(buffers):
        fill_buffer(buffer, seed)
    lighting = 1.0 + 0.1 * torch.linspace(-1.0, 1.0, COLUMNS, device="cuda").square()
    penalty = torch.zeros((), device="cuda")

    def step() -> None:
        for buffer in buffers:
            picture = buffer.to("cuda", non_blocking=True)  # Culprit.
            penalty.add_(severity(flaw_map(picture, lighting)))

    time_steps(20, step, torch.cuda.synchronize)
    report(penalty)


if __name__ == "__main__":
    main()
