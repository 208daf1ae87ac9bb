"""This program refocuses a hologram of plankton at several depths and keeps the sharpest value of each pixel.
Slow: Every refocused plane goes to the host to be cropped with NumPy and then comes back.
Fixed: The planes are cropped on the GPU."""
# Cause: round-trips

import numpy as np
import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor

SIDE = 1536
MARGIN = 64
DEPTHS_UM = (400.0, 800.0, 1200.0, 1600.0)
PIXEL_UM = 2.2
WAVELENGTH_UM = 0.66


def propagator(depth: float) -> Tensor:
    frequency = torch.fft.fftfreq(SIDE, PIXEL_UM, device="cuda")
    phase = -torch.pi * WAVELENGTH_UM * depth * (frequency[:, None].square() + frequency.square())
    return torch.complex(torch.cos(phase), torch.sin(phase))


def intensity(wave: Tensor) -> Tensor:
    return wave.real.square() + wave.imag.square()


def crop_with_numpy(plane: Tensor) -> Tensor:
    pixels = plane.cpu().numpy()  # Culprit.
    inner = np.ascontiguousarray(pixels[MARGIN:-MARGIN, MARGIN:-MARGIN])  # Culprit.
    return torch.from_numpy(inner).to("cuda")  # Culprit.


def crop(plane: Tensor) -> Tensor:
    return plane[MARGIN:-MARGIN, MARGIN:-MARGIN].contiguous()


def record_hologram() -> Tensor:
    specks = torch.rand(SIDE // 8, SIDE // 8, device="cuda") < 0.004
    water = 1.0 - specks.repeat_interleave(8, dim=0).repeat_interleave(8, dim=1).float()
    return intensity(torch.fft.ifft2(torch.fft.fft2(water) * propagator(-DEPTHS_UM[1])))


def main() -> None:
    # The transform wraps around at the edges, so the margin of a plane is not trustworthy.
    trim = crop if wants_fixed() else crop_with_numpy
    torch.manual_seed(13)
    hologram = record_hologram()
    propagators = [propagator(depth) for depth in DEPTHS_UM]
    darkest = torch.empty(SIDE - 2 * MARGIN, SIDE - 2 * MARGIN, device="cuda")

    def step() -> None:
        spectrum = torch.fft.fft2(hologram / hologram.mean())
        darkest.fill_(torch.inf)
        for kernel in propagators:
            plane = intensity(torch.fft.ifft2(spectrum * kernel))
            inner = trim(plane)  # Culprit.
            torch.minimum(darkest, inner, out=darkest)

    time_steps(16, step, torch.cuda.synchronize)
    report((1.0 - darkest).abs().sum())


if __name__ == "__main__":
    main()
