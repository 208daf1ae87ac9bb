"""Grades 4K HDR frames for an ordinary display, with a vignette and a filmic tone curve.

Slow: every elementwise operation is a separate pass over the frames.
Fixed: torch.compile fuses the passes.
"""
# Cause: unfused-kernels

import torch

from steps import report, time_steps, wants_fixed

FRAMES, HEIGHT, WIDTH = 4, 2160, 3840


def grade(frames, gain, vignette):
    """Maps linear light to 8-bit sRGB through the ACES curve."""
    x = frames * gain * vignette  # Culprit.
    x = (x * (2.51 * x + 0.03)) / (x * (2.43 * x + 0.59) + 0.14)  # Culprit.
    x = ((x - 0.18) * 1.08 + 0.18).clamp(0.0, 1.0)  # Culprit.
    x = torch.where(x < 0.0031308, 12.92 * x, 1.055 * x.pow(1 / 2.4) - 0.055)  # Culprit.
    return (x * 255.0 + 0.5).to(torch.uint8)  # Culprit.


def make_vignette():
    rows = torch.linspace(-1, 1, HEIGHT, device="cuda")[:, None]
    columns = torch.linspace(-1, 1, WIDTH, device="cuda")
    return 1.0 - 0.2 * (rows * rows + columns * columns)


def auto_exposure(frames):
    """Meters every eighth row and returns a gain for each frame and channel."""
    return 0.25 / frames[:, :, ::8].mean((2, 3), keepdim=True)


def main():
    render = grade
    if wants_fixed():
        render = torch.compile(grade)
    torch.manual_seed(0)
    clip = torch.empty(FRAMES, 3, HEIGHT, WIDTH, device="cuda").exponential_(0.8)
    vignette = make_vignette()
    graded = torch.empty(0)

    def step():
        nonlocal graded
        graded = render(clip, auto_exposure(clip), vignette)

    time_steps(24, step, torch.cuda.synchronize)
    report(graded.float().mean())


if __name__ == "__main__":
    main()
