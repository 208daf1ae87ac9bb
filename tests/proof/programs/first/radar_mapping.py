"""Turns raw samples from a radar array into range-Doppler maps and counts the detections.

Slow: each capture is uploaded from pageable host memory.
Fixed: the capture buffers are pinned.
"""
# Cause: pageable-copies

import itertools

import torch

from steps import report, time_steps, wants_fixed

ANTENNAS, PULSES, SAMPLES = 32, 256, 2048


class RangeDoppler:
    def __init__(self):
        time = torch.linspace(-1, 1, SAMPLES, device="cuda")
        chirp = torch.polar(torch.ones_like(time), 400 * time * time)
        self.matched = torch.fft.fft(chirp, norm="ortho").conj().resolve_conj()
        self.taper = torch.hann_window(PULSES, device="cuda")[:, None]

    def __call__(self, capture):
        echoes = torch.view_as_complex(capture.float())
        compressed = torch.fft.ifft(torch.fft.fft(echoes) * self.matched)
        spectrum = torch.fft.fft(compressed * self.taper, dim=1)
        return torch.linalg.vector_norm(torch.view_as_real(spectrum), dim=(0, 3))


def record_capture():
    """Stands in for the digitiser, which leaves 12-bit I/Q samples in host memory."""
    shape = (ANTENNAS, PULSES, SAMPLES, 2)
    return torch.randint(-2048, 2048, shape, dtype=torch.int16, device="cuda").cpu()


def main():
    fixed = wants_fixed()
    torch.manual_seed(0)
    buffers = [record_capture() for _ in range(3)]
    if fixed:
        buffers = [buffer.pin_memory() for buffer in buffers]
    ring = itertools.cycle(buffers)
    process = RangeDoppler()
    detections = torch.zeros((), dtype=torch.int64, device="cuda")

    def step():
        capture = next(ring).to("cuda", non_blocking=True)  # Culprit.
        amplitude = process(capture)
        noise_floor = amplitude.mean(0, keepdim=True)
        detections.add_((amplitude > 1.2 * noise_floor).sum())

    time_steps(24, step, torch.cuda.synchronize)
    report(detections)


if __name__ == "__main__":
    main()
