"""Denoises 16-band satellite tiles with a bias-free convolutional network in half precision.

Slow: the tensors are NCHW, so cuDNN converts the layout around every convolution.
Fixed: the network and the tiles are channels_last.
"""
# Cause: conversion-kernels

import torch
import torch.nn.functional as F
from torch import nn

from steps import report, time_steps, wants_fixed

TILES, BANDS, SIZE = 16, 16, 320


def conv(inputs, outputs):
    layer = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return layer


class Denoiser(nn.Module):
    def __init__(self, features=64, depth=10):
        super().__init__()
        widths = [BANDS] + [features] * depth
        self.body = nn.ModuleList(conv(widths[i], widths[i + 1]) for i in range(depth))
        self.noise = conv(features, BANDS)

    def forward(self, tiles):
        x = tiles
        for layer in self.body:
            x = F.relu(layer(x), inplace=True)  # Culprit.
        return tiles - self.noise(x)  # Culprit.


@torch.no_grad()
def main():
    fixed = wants_fixed()
    torch.manual_seed(0)
    model = Denoiser().to("cuda", torch.float16).eval()
    tiles = torch.rand(TILES, BANDS, SIZE, SIZE, device="cuda", dtype=torch.float16)
    if fixed:
        model = model.to(memory_format=torch.channels_last)
        tiles = tiles.contiguous(memory_format=torch.channels_last)
    clean = torch.empty_like(tiles)

    def step():
        torch.clamp(model(tiles), 0.0, 1.0, out=clean)

    time_steps(20, step, torch.cuda.synchronize)
    report(clean.float().mean())


if __name__ == "__main__":
    main()
