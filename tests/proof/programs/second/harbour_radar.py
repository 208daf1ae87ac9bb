"""Turns the echoes of a harbour radar into range-Doppler maps.
Slow: the compressed pulses go to the host as a NumPy array and straight back for the Doppler stage.
Fixed: the two stages pass a CuPy array.
"""
# Cause: round-trips

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

ANTENNAS, PULSES, SAMPLES = 32, 128, 4096
NEAREST_GATE, GATES = 256, 512


def matched_filter():
    ticks = np.arange(256)
    chirp = np.exp(1j * np.pi * ticks**2 / 512) / 16
    return cp.asarray(np.conj(np.fft.fft(chirp, SAMPLES)).astype(np.complex64))


def compress_pulses(echoes, response):
    spectrum = cp.fft.fft(echoes, axis=-1)
    spectrum *= response
    profiles = cp.fft.ifft(spectrum, axis=-1)[:, :, NEAREST_GATE : NEAREST_GATE + GATES]
    # The Doppler stage wants the pulses of each gate side by side.
    return cp.ascontiguousarray(profiles.transpose(0, 2, 1))


def doppler_map(gates, taper):
    gates = cp.asarray(gates)  # Culprit.
    return cp.abs(cp.fft.fft(gates * taper, axis=-1)).sum(axis=0)


def main() -> None:
    fixed = wants_fixed()
    cp.random.seed(6)
    noise = cp.random.standard_normal((ANTENNAS, PULSES, 2 * SAMPLES), dtype=cp.float32)
    echoes = noise.view(cp.complex64)
    response = matched_filter()
    taper = cp.asarray(np.hanning(PULSES).astype(np.complex64))
    maps = []

    def process_dwell() -> None:
        gates = compress_pulses(echoes, response)
        if not fixed:
            gates = cp.asnumpy(gates)  # Culprit.
        maps.append(doppler_map(gates, taper))

    time_steps(24, process_dwell, cp.cuda.Device().synchronize)
    report(cp.asnumpy(maps[-1]).mean())


if __name__ == "__main__":
    main()
