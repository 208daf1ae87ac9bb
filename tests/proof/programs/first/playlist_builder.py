"""Extends a batch of playlists track by track with a recurrent recommender.

Slow: after each track, Python asks the GPU about every listener's remaining time in turn.
Fixed: the check is a mask that stays on the GPU.
"""
# Cause: sync-bound

import torch
from torch import nn

from steps import report, time_steps, wants_fixed

CATALOGUE, WIDTH, LISTENERS, MAX_TRACKS = 196608, 1536, 96, 12


class NextTrack(nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.tracks = nn.Embedding(CATALOGUE, WIDTH, **options)
        self.cell = nn.GRUCell(WIDTH, WIDTH, **options)
        self.scores = nn.Linear(WIDTH, CATALOGUE, **options)

    def forward(self, track, taste):
        taste = self.cell(self.tracks(track), taste)
        return self.scores(taste).argmax(1), taste


def build_playlists(model, track, taste, minutes, durations, fixed):
    """Returns the chosen tracks and how many of them fit each listener's time."""
    chosen = []
    counts = [0] * LISTENERS
    lengths = torch.zeros_like(track)
    for _ in range(MAX_TRACKS):
        track, taste = model(track, taste)
        chosen.append(track)
        minutes = minutes - durations[track]
        fits = minutes >= 0
        if fixed:
            lengths += fits
        else:
            for listener in range(LISTENERS):
                if fits[listener]:  # Culprit.
                    counts[listener] += 1
    if fixed:
        counts = lengths.tolist()
    return torch.stack(chosen, 1), counts


@torch.no_grad()
def main():
    fixed = wants_fixed()
    torch.manual_seed(0)
    model = NextTrack(device="cuda", dtype=torch.float16).eval()
    durations = 2 + 4 * torch.rand(CATALOGUE, device="cuda")
    last_played = torch.randint(CATALOGUE, (LISTENERS,), device="cuda")
    taste = torch.randn(LISTENERS, WIDTH, device="cuda", dtype=torch.float16).tanh()
    minutes = 20 + 30 * torch.rand(LISTENERS, device="cuda")
    served = []

    def step():
        served.append(build_playlists(model, last_played, taste, minutes, durations, fixed))

    time_steps(10, step, torch.cuda.synchronize)
    report(sum(sum(counts) for _, counts in served))


if __name__ == "__main__":
    main()
