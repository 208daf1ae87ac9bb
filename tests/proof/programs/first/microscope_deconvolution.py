"""Sharpens a fluorescence microscope stack with Richardson-Lucy deconvolution.

Slow: the point spread function comes from NumPy as float64 and promotes all the work.
Fixed: it is cast to float32 when it is loaded.
"""
# Cause: fp64-bound

import numpy as np
import torch

from steps import report, time_steps, wants_fixed

SHAPE = (64, 512, 512)


def gaussian_profile(size, sigma):
    """Returns a normalised bell curve centred on index zero."""
    distance = np.fft.fftfreq(size) * size
    profile = np.exp(-0.5 * (distance / sigma) ** 2)
    return profile / profile.sum()


def point_spread():
    axial = torch.from_numpy(gaussian_profile(SHAPE[0], 3.0)).cuda()
    lateral = np.outer(gaussian_profile(SHAPE[1], 1.6), gaussian_profile(SHAPE[2], 1.6))
    return axial[:, None, None] * torch.from_numpy(lateral).cuda()


def blur(volume, transfer):
    spectrum = torch.fft.rfftn(volume) * transfer  # Culprit.
    return torch.fft.irfftn(spectrum, s=SHAPE)  # Culprit.


def deconvolve(stack, transfer, adjoint, iterations=6):
    estimate = stack
    for _ in range(iterations):
        ratio = stack / blur(estimate, transfer)  # Culprit.
        estimate = estimate * blur(ratio, adjoint)  # Culprit.
    return estimate


def main():
    torch.manual_seed(0)
    if wants_fixed():
        psf = point_spread().float()
    else:
        psf = point_spread()
    transfer = torch.fft.rfftn(psf)
    adjoint = transfer.conj().resolve_conj()
    stack = 20.0 + torch.empty(SHAPE, device="cuda").exponential_(0.01)
    restored = torch.empty(0)

    def step():
        nonlocal restored
        restored = deconvolve(stack, transfer, adjoint)

    time_steps(10, step, torch.cuda.synchronize)
    report(restored.std())


if __name__ == "__main__":
    main()
