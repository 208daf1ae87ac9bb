"""Labels the cells of a bird's-eye lidar grid with a half-precision residual network.
Slow: tensors are in NCHW order, so cuDNN transposes them around every convolution.
Fixed: the network and its input use channels_last.
"""
# Cause: conversion-kernels

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed
from torch import nn

SWEEPS, HEIGHT_BINS, CELLS, WIDTH, CLASSES = 8, 32, 256, 64, 8


class ConvNorm(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.conv(x)  # Culprit.
        return self.norm(x)


class OccupancyNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = ConvNorm(HEIGHT_BINS, WIDTH)
        self.blocks = nn.ModuleList(
            nn.Sequential(ConvNorm(WIDTH, WIDTH), nn.ReLU(inplace=True), ConvNorm(WIDTH, WIDTH))
            for _ in range(4)
        )
        self.head = nn.Conv2d(WIDTH, CLASSES, 1)

    def forward(self, grid: torch.Tensor) -> torch.Tensor:
        x = F.relu(self.stem(grid), inplace=True)
        for block in self.blocks:
            x = F.relu(block(x).add_(x), inplace=True)
        return self.head(x)


def main() -> None:
    layout = torch.channels_last if wants_fixed() else torch.contiguous_format
    torch.manual_seed(3)
    with torch.device("cuda"):
        model = OccupancyNet().half().eval()
        returns = torch.rand(SWEEPS, HEIGHT_BINS, CELLS, CELLS, dtype=torch.float16)
    model = model.to(memory_format=layout)
    returns = returns.contiguous(memory_format=layout)
    latest: dict[str, torch.Tensor] = {}

    def label_sweeps() -> None:
        with torch.inference_mode():
            latest["logits"] = model(returns)

    time_steps(40, label_sweeps, torch.cuda.synchronize)
    report(latest["logits"].float().abs().mean().item())


if __name__ == "__main__":
    main()
