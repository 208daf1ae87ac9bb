"""Evaluates the leaves of a chess search in small batches with a wide bfloat16 residual network.
Slow: The weights are kept in float32 and converted to bfloat16 for every batch.
Fixed: They are converted once, when the network is loaded."""
# Cause: conversion-kernels

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed

DEVICE = "cuda"
LEAVES = 64
PLANES = 12 * 64
WIDTH = 4096
INNER = 8192
BLOCKS = 5
MOVES = 1856


def load_checkpoint() -> dict[str, torch.Tensor]:
    shapes = {"board": (WIDTH, PLANES), "policy": (MOVES, WIDTH), "outcome": (8, WIDTH)}
    for block in range(BLOCKS):
        shapes[f"up{block}"] = (INNER, WIDTH)
        shapes[f"down{block}"] = (WIDTH, INNER)
    return {name: torch.randn(shape, device=DEVICE).div_(shape[1] ** 0.5) for name, shape in shapes.items()}


def dense(inputs: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return F.linear(inputs, weight.to(inputs.dtype))  # Culprit.


def evaluate(weights: dict[str, torch.Tensor], boards: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    state = dense(boards, weights["board"])
    for block in range(BLOCKS):
        inner = dense(F.layer_norm(state, (WIDTH,)), weights[f"up{block}"])  # Culprit.
        state = state + dense(inner.relu_(), weights[f"down{block}"])  # Culprit.
    priors = dense(state, weights["policy"]).softmax(dim=-1, dtype=torch.float32)
    outcomes = dense(state, weights["outcome"]).softmax(dim=-1, dtype=torch.float32)
    return priors, outcomes[:, 0]


def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(6)
    weights = load_checkpoint()
    if fixed:
        weights = {name: weight.bfloat16() for name, weight in weights.items()}
    frontier = (torch.rand(16, LEAVES, PLANES, device=DEVICE) < 0.04).bfloat16()
    bounds: list[torch.Tensor] = []

    def step() -> None:
        priors, wins = evaluate(weights, frontier[len(bounds) % len(frontier)])
        bounds.append(wins + 1.5 * priors.amax(dim=-1))

    time_steps(150, step, torch.cuda.synchronize)
    report(torch.cat(bounds).sum())


if __name__ == "__main__":
    main()
