"""Runs a gated recurrent language model that continues a few recipes by one token in each step.
Slow: The weights are kept in float32 and converted to bfloat16 at every use.
Fixed: The weights are converted once, when the model is loaded."""
# Cause: conversion-kernels

import itertools

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed

WIDTH = 4096
INNER = 16384
LAYERS = 4
VOCABULARY = 8192
RECIPES = 16


class Projection:
    def __init__(self, inputs: int, outputs: int, storage: torch.dtype) -> None:
        self.weight = torch.empty(outputs, inputs, device="cuda").normal_(std=inputs**-0.5).to(storage)

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        return F.linear(x, self.weight.to(x.dtype))  # Culprit.


class Layer:
    def __init__(self, storage: torch.dtype) -> None:
        self.up = Projection(WIDTH, INNER, storage)
        self.down = Projection(INNER, WIDTH, storage)
        self.memory = torch.zeros(RECIPES, INNER, device="cuda", dtype=torch.bfloat16)

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        update = self.up(F.layer_norm(x, (WIDTH,)))  # Culprit.
        self.memory.lerp_(update, 0.25)
        return x + self.down(F.silu(update) * self.memory)  # Culprit.


def main() -> None:
    storage = torch.bfloat16 if wants_fixed() else torch.float32  # Culprit.
    torch.manual_seed(12)
    embedding = torch.randn(VOCABULARY, WIDTH, device="cuda", dtype=torch.bfloat16)
    layers = [Layer(storage) for _ in range(LAYERS)]
    unembed = Projection(WIDTH, VOCABULARY, storage)
    prompts = itertools.cycle(torch.randint(VOCABULARY, (64, RECIPES), device="cuda"))
    likeliest = []

    def step() -> None:
        x = F.embedding(next(prompts), embedding)
        for layer in layers:
            x = layer(x)
        logits = unembed(F.layer_norm(x, (WIDTH,)))  # Culprit.
        likeliest.append(logits.amax(dim=1))

    time_steps(100, step, torch.cuda.synchronize)
    report(torch.stack(likeliest).float().mean())


if __name__ == "__main__":
    main()
