"""Calibrates a telescope exposure, smooths it and marks the stars in it.

Slow: the image goes to the host and straight back between the stages.
Fixed: it stays on the GPU.
"""
# Cause: round-trips

import cupy as cp
import numpy as np
from cupyx.scipy import ndimage

from steps import report, time_steps, wants_fixed

SHAPE = (2048, 4096)
THRESHOLD = 130.0


def calibrate(raw, dark, flat):
    return (raw - dark) / flat


def smooth(image, seeing):
    along_columns = ndimage.correlate1d(image, seeing, axis=0)
    return ndimage.correlate1d(along_columns, seeing, axis=1)


def find_stars(image):
    brightest = ndimage.maximum_filter(image, size=3)
    return (image == brightest) & (image > THRESHOLD)


def reduce_exposure(raw, dark, flat, seeing):
    calibrated = cp.asnumpy(calibrate(raw, dark, flat))  # Culprit.
    smoothed = smooth(cp.asarray(calibrated), seeing)  # Culprit.
    filtered = cp.asnumpy(smoothed)  # Culprit.
    return find_stars(cp.asarray(filtered))  # Culprit.


def reduce_exposure_on_device(raw, dark, flat, seeing):
    return find_stars(smooth(calibrate(raw, dark, flat), seeing))


def main():
    pipeline = reduce_exposure_on_device if wants_fixed() else reduce_exposure
    rng = np.random.default_rng(0)
    sky = 100 + 20 * rng.random(SHAPE, dtype=np.float32)
    sky[rng.integers(SHAPE[0], size=5000), rng.integers(SHAPE[1], size=5000)] += 2000
    raw = cp.asarray(sky)
    dark = cp.asarray(8 + 4 * rng.random(SHAPE, dtype=np.float32))
    flat = cp.asarray(0.95 + 0.1 * rng.random(SHAPE, dtype=np.float32))
    profile = np.exp(-0.5 * (np.arange(-5, 6) / 1.5) ** 2)
    seeing = cp.asarray((profile / profile.sum()).astype(np.float32))
    stars = None

    def step():
        nonlocal stars
        stars = pipeline(raw, dark, flat, seeing)

    time_steps(8, step, cp.cuda.Device().synchronize)
    report(np.count_nonzero(cp.asnumpy(stars)))


if __name__ == "__main__":
    main()
