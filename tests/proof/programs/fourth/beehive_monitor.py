"""This program measures the hum of many beehives in a bank of tones and keeps a running swarm score.
Slow: The short clip of each hive is uploaded on its own.
Fixed: The clips are stacked on the host and uploaded together."""
# Cause: small-copies

import cupy as cp
import numpy as np
from steps import report, time_steps, wants_fixed

HIVES = 1000
SAMPLES = 256
RATE_HZ = 2000.0
TONES_HZ = np.linspace(100.0, 600.0, 32)


def listen() -> list[np.ndarray]:
    random = np.random.default_rng(19)
    seconds = np.arange(SAMPLES) / RATE_HZ
    clips = []
    for pitch in random.uniform(180.0, 520.0, HIVES):
        hum = np.sin(2.0 * np.pi * pitch * seconds) + 0.3 * random.standard_normal(SAMPLES)
        clips.append(hum.astype(np.float32))
    return clips


def tone_bank() -> tuple[cp.ndarray, cp.ndarray]:
    phase = 2.0 * np.pi * np.outer(np.arange(SAMPLES) / RATE_HZ, TONES_HZ)
    window = np.hanning(SAMPLES)[:, None] / SAMPLES
    cosines, sines = (window * np.cos(phase)).astype(np.float32), (window * np.sin(phase)).astype(np.float32)
    return cp.asarray(cosines), cp.asarray(sines)


def main() -> None:
    fixed = wants_fixed()
    clips = listen()
    cosines, sines = tone_bank()
    # A colony that is about to swarm hums higher, so the upper tones count for more.
    urgency = cp.asarray((TONES_HZ / 250.0).astype(np.float32))
    sound = cp.empty((HIVES, SAMPLES), dtype=cp.float32)
    score = cp.zeros(HIVES, dtype=cp.float32)

    def step() -> None:
        if fixed:
            sound.set(np.stack(clips))
        else:
            for hive, clip in enumerate(clips):  # Culprit.
                sound[hive].set(clip)  # Culprit.
        real, imaginary = sound @ cosines, sound @ sines
        power = real * real + imaginary * imaginary
        cp.add(score * 0.9, power @ urgency, out=score)

    time_steps(18, step, cp.cuda.Device().synchronize)
    report(score.get().sum(dtype=np.float64))


if __name__ == "__main__":
    main()
