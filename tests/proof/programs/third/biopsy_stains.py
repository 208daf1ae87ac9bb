"""Separates the stains in tiles of a biopsy slide and scores each tile for the marker's strength.
Slow: The tiles are uploaded from pageable memory.
Fixed: The tiles are held in pinned memory."""
# Cause: pageable-copies

import itertools

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed

DEVICE = "cuda"
TILES = 64
SIDE = 256
STRIPS = 3
# These rows of the inverse stain matrix give haematoxylin and DAB from optical density.
HAEMATOXYLIN = (1.88, -0.07, -0.60)
DAB = (-0.56, -0.14, 1.57)


def scan_slide(pinned: bool) -> list[torch.Tensor]:
    strips = []
    for _ in range(STRIPS):
        strip = torch.empty(TILES, 3, SIDE, SIDE, pin_memory=pinned)  # Culprit.
        strips.append(strip.uniform_(0.05, 1))
    return strips


def stain(log_light: torch.Tensor, row: tuple[float, float, float]) -> torch.Tensor:
    red, green, blue = log_light.unbind(dim=1)
    return (red * -row[0]).sub_(green, alpha=row[1]).sub_(blue, alpha=row[2]).relu_()


def score(tiles: torch.Tensor) -> torch.Tensor:
    # Binning by two suppresses sensor noise before the logarithm amplifies it.
    log_light = F.avg_pool2d(tiles, 2).log_()
    nuclei = stain(log_light, HAEMATOXYLIN).sub_(0.5).mul_(8).sigmoid_()
    marker = stain(log_light, DAB)
    return (nuclei * marker).sum(dim=(1, 2)) / nuclei.sum(dim=(1, 2))


def main() -> None:
    torch.manual_seed(7)
    strips = itertools.cycle(scan_slide(pinned=wants_fixed()))
    scores = []

    def step() -> None:
        tiles = next(strips).to(DEVICE)  # Culprit.
        scores.append(score(tiles))

    time_steps(45, step, torch.cuda.synchronize)
    report(torch.cat(scores).sum())


if __name__ == "__main__":
    main()
