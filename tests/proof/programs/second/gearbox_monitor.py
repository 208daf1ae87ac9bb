"""Trains an autoencoder on wind turbine vibration windows that are kept in host memory.
Slow: each batch is uploaded from ordinary pageable memory.
Fixed: the recordings are pinned, so the uploads are direct and asynchronous.
"""
# Cause: pageable-copies

import itertools

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed
from torch import nn

BATCHES, WINDOWS, SAMPLES, HIDDEN, CODE = 3, 12288, 1024, 4096, 256


def load_recordings(pinned: bool) -> list[torch.Tensor]:
    """Stands in for an archive that is too large to keep on the GPU."""
    ticks = torch.arange(SAMPLES, device="cuda", dtype=torch.float32)
    batches = []
    for _ in range(BATCHES):
        shaft_speed = torch.empty(WINDOWS, 1, device="cuda").uniform_(0.05, 0.2)
        signal = torch.sin(shaft_speed * ticks) + 0.1 * torch.randn(WINDOWS, SAMPLES, device="cuda")
        batches.append(torch.empty(WINDOWS, SAMPLES, pin_memory=pinned).copy_(signal))
    return batches


def build_autoencoder() -> nn.Module:
    with torch.device("cuda"):
        encoder = nn.Sequential(nn.Linear(SAMPLES, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, CODE))
        decoder = nn.Sequential(nn.Linear(CODE, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, SAMPLES))
    return nn.Sequential(encoder, decoder)


def train_on(model: nn.Module, batch: torch.Tensor) -> torch.Tensor:
    windows = batch.to("cuda", non_blocking=True)  # Culprit.
    with torch.autocast("cuda", dtype=torch.bfloat16):
        rebuilt = model(windows)
    loss = F.mse_loss(rebuilt.float(), windows)
    parameters = list(model.parameters())
    gradients = torch.autograd.grad(loss, parameters)
    with torch.no_grad():
        for parameter, gradient in zip(parameters, gradients):
            parameter.sub_(gradient, alpha=0.05)
    return loss.detach()


def main() -> None:
    pinned = wants_fixed()
    torch.manual_seed(29)
    batches = itertools.cycle(load_recordings(pinned))
    model = build_autoencoder()
    losses: list[torch.Tensor] = []
    time_steps(20, lambda: losses.append(train_on(model, next(batches))), torch.cuda.synchronize)
    report(losses[-1].item())


if __name__ == "__main__":
    main()
