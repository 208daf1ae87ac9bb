"""Recovers a nanocrystal's shape from its X-ray diffraction pattern by error reduction.
Slow: Every iteration takes the image to the host to blank its border, and then uploads it again.
Fixed: The border is blanked on the GPU."""
# Cause: round-trips

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

SIDE = 2048
MARGIN = 3 * SIDE // 8


def crystal() -> np.ndarray:
    axis = np.linspace(-1, 1, SIDE, dtype=np.float32)
    x, y = np.abs(axis)[None, :], np.abs(axis)[:, None]
    hexagon = (y < 0.18) & (0.866 * x + 0.5 * y < 0.18)
    return (hexagon * (1 + 0.3 * np.cos(60 * x))).astype(np.float32)


def blank_border(image: np.ndarray | cp.ndarray) -> None:
    image[:MARGIN] = 0
    image[-MARGIN:] = 0
    image[MARGIN:-MARGIN, :MARGIN] = 0
    image[MARGIN:-MARGIN, -MARGIN:] = 0


def match_pattern(image: cp.ndarray, amplitudes: cp.ndarray) -> cp.ndarray:
    spectrum = cp.fft.rfft2(image)
    spectrum *= amplitudes / (cp.abs(spectrum) + 1e-6)
    return cp.fft.irfft2(spectrum, s=(SIDE, SIDE))


def main() -> None:
    fixed = wants_fixed()
    amplitudes = cp.abs(cp.fft.rfft2(cp.asarray(crystal())))
    guess = np.random.default_rng(10).random((SIDE, SIDE), dtype=np.float32)
    blank_border(guess)
    image = cp.asarray(guess)

    def iterate() -> None:
        nonlocal image
        image = cp.maximum(match_pattern(image, amplitudes), 0)
        if fixed:
            blank_border(image)
        else:
            on_host = cp.asnumpy(image)  # Culprit.
            blank_border(on_host)  # Culprit.
            image = cp.asarray(on_host)  # Culprit.

    time_steps(35, iterate, cp.cuda.Device().synchronize)
    report(cp.asnumpy(image).sum(dtype=np.float64))


if __name__ == "__main__":
    main()
