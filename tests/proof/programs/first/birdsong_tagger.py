"""Tags bird species in field recordings from spectrograms that a DataLoader prepares.

Slow: the main process computes every spectrogram while the GPU waits.
Fixed: persistent workers compute them in parallel.
"""
# Cause: host-bound

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

from steps import report, time_steps, wants_fixed

WINDOW, HOP, FRAMES, BANDS, WIDTH, SPECIES = 512, 128, 256, 64, 2048, 264


class Recordings(Dataset):
    def __init__(self, clips):
        self.span = WINDOW + HOP * (FRAMES - 1)
        self.clips = clips
        rng = np.random.default_rng(0)
        self.tape = rng.integers(-9000, 9000, 4000 * clips + self.span + 1, dtype=np.int16)
        self.window = np.hanning(WINDOW).astype(np.float32)

    def __len__(self):
        return self.clips

    def __getitem__(self, index):
        audio = self.tape[4000 * index :][: self.span + 1].astype(np.float32) / 32768
        audio = audio[1:] - 0.97 * audio[:-1]
        frames = np.lib.stride_tricks.sliding_window_view(audio, WINDOW)[::HOP]
        power = np.abs(np.fft.rfft(frames * self.window)[:, 1:]) ** 2  # Culprit.
        levels = np.log(power.reshape(FRAMES, BANDS, -1).sum(2) + 1e-6)  # Culprit.
        levels -= np.median(levels, axis=0)  # Culprit.
        return torch.from_numpy(levels.astype(np.float32))


class Tagger(nn.Module):
    def __init__(self, depth=4):
        super().__init__()
        self.stem = nn.Linear(BANDS, WIDTH)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
            for _ in range(depth)
        )
        self.head = nn.Linear(WIDTH, SPECIES)

    def forward(self, spectrograms):
        x = self.stem(spectrograms)
        for block in self.blocks:
            x = x + block(x)
        return self.head(x).amax(1).sigmoid()


def main():
    torch.manual_seed(0)
    recordings = Recordings(clips=512)
    if wants_fixed():
        loader = DataLoader(recordings, 8, pin_memory=True, num_workers=8, persistent_workers=True)
    else:
        loader = DataLoader(recordings, 8, pin_memory=True, num_workers=0)
    batches = iter(loader)
    with torch.device("cuda"):
        model = Tagger().bfloat16().eval()
    tags = []

    @torch.no_grad()
    def step():
        spectrograms = next(batches)  # Culprit.
        tags.append(model(spectrograms.to("cuda", non_blocking=True).bfloat16()))

    time_steps(28, step, torch.cuda.synchronize)
    report(torch.cat(tags).float().mean())


if __name__ == "__main__":
    main()
