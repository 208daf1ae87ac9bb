#!/usr/bin/env python3
"""Times gtune's tuned CPU versions and OpenCV on one 1080p frame, after checking that they agree.

Usage: GTUNE=build/bin/gtune opencv_peer.py [FAMILY...]
Prints Google Benchmark's JSON, in microseconds.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

HEIGHT, WIDTH = 1080, 1920
ROUNDS = 10
CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], np.float32) / 5
TYPES = {"u8": np.uint8, "f32": np.float32}
SECONDS_PER_TIMING = 0.2
FEWEST_SAMPLES = 9

# Reads the first image and fills the second.
Peer = Callable[[np.ndarray, np.ndarray], object]


@dataclass(frozen=True)
class Case:
    name: str
    family: str
    precision: str
    settings: list[str]
    peers: list[Peer]  # OpenCV's ways to do it; the fastest counts.
    byte_tolerance: int = 0


def blank(precision: str) -> np.ndarray:
    """On a cache line, as OpenCV's own images are and NumPy's are not."""
    size = HEIGHT * WIDTH * np.dtype(TYPES[precision]).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(TYPES[precision]).reshape(HEIGHT, WIDTH)


def frame(precision: str) -> np.ndarray:
    """Noise in a flat margin. filter2D cannot wrap, and in that margin wrapping and mirroring are the same."""
    levels = np.random.default_rng(1).integers(0, 256, (HEIGHT - 2 * ROUNDS, WIDTH - 2 * ROUNDS))
    image = blank(precision)
    image[:] = np.pad(levels, ROUNDS, constant_values=128) / (1 if precision == "u8" else 255)
    return image


def smooth(spare: np.ndarray, image: np.ndarray, out: np.ndarray) -> None:
    for left in range(ROUNDS, 0, -1):
        image = cv2.filter2D(image, -1, CROSS, out if left % 2 else spare)


def enhance(spare: np.ndarray, image: np.ndarray, out: np.ndarray) -> None:
    smooth(spare, image, out)
    cv2.equalizeHist(out, out)


def correlate(taps: np.ndarray, image: np.ndarray, out: np.ndarray) -> None:
    cv2.filter2D(image, -1, taps, out, borderType=cv2.BORDER_CONSTANT)


def blur(image: np.ndarray, out: np.ndarray) -> None:
    cv2.GaussianBlur(image, (5, 5), 1.0, out, borderType=cv2.BORDER_CONSTANT)


def separable(taps: np.ndarray, image: np.ndarray, out: np.ndarray) -> None:
    cv2.sepFilter2D(image, -1, taps, taps, out, borderType=cv2.BORDER_CONSTANT)


def conv_cases(precision: str) -> Iterator[Case]:
    for side in (3, 5, 7):
        taps = np.random.default_rng(side).uniform(0.25, 1.25, (side, side))
        taps /= taps.sum()
        matrix = ";".join(" ".join(map(str, row)) for row in taps.tolist())
        peer = partial(correlate, np.flip(taps).astype(np.float32))
        # Sums in another order may round the other way.
        yield Case(f"conv_{side}x{side}_{precision}", "conv", precision, [f"filter=[{matrix}]"], [peer], 1)
    bell = cv2.getGaussianKernel(5, 1.0, cv2.CV_32F)
    # GaussianBlur rounds the taps for bytes to 8 bits.
    peers: list[Peer] = [blur, partial(separable, bell)]
    yield Case(f"conv_gaussian_{precision}", "conv", precision, ["filter=gaussian:1.0"], peers, 2)


def cases() -> Iterator[Case]:
    for precision in TYPES:
        yield Case(f"smooth_{precision}", "smooth", precision, [], [partial(smooth, blank(precision))])
        yield from conv_cases(precision)
    yield Case("enhance_u8", "enhance", "u8", [], [partial(enhance, blank("u8"))])


def gtune(command: str, case: Case, folder: Path, *arguments: str | Path) -> str:
    line = [os.environ.get("GTUNE", "gtune"), command, case.family, "--cpu", "--db", folder / "results.db"]
    line += [*arguments, *(f"--set={setting}" for setting in case.settings)]
    done = subprocess.run([str(word) for word in line], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{case.name}: gtune {command} failed:\n{done.stderr}")
    return done.stdout


def gtune_us(case: Case, folder: Path) -> float:
    workload = ["--size", f"{WIDTH}x{HEIGHT}", "--batch", "1", "--precision", case.precision]
    summary = json.loads(gtune("sweep", case, folder, *workload, "--fresh", "--json"))
    return float(summary["best"][0]["time_us"])


def require_same_picture(case: Case, folder: Path, image: np.ndarray) -> None:
    np.save(folder / "in.npy", image)
    gtune("apply", case, folder, folder / "in.npy", "-o", folder / "out.npy")
    ours = np.load(folder / "out.npy").astype(np.float64)
    for peer in case.peers:
        theirs = blank(case.precision)
        peer(image, theirs)
        difference = np.abs(ours - theirs).max()
        if not difference <= (case.byte_tolerance if case.precision == "u8" else 1e-5):
            sys.exit(f"{case.name}: gtune and OpenCV differ by {difference}")


def median_us(call: Callable[[], object]) -> float:
    call()
    samples: list[float] = []
    while len(samples) < FEWEST_SAMPLES or sum(samples) < SECONDS_PER_TIMING:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6


def opencv_us(case: Case, image: np.ndarray) -> float:
    out = blank(case.precision)
    times: list[float] = []
    # One thread comes last, so that no pool is left spinning while gtune is timed.
    for threads in (cv2.getNumberOfCPUs(), 1):
        cv2.setNumThreads(threads)
        times += [median_us(partial(peer, image, out)) for peer in case.peers]
    return min(times)


def main() -> None:
    families = set(sys.argv[1:])
    if not families <= {case.family for case in cases()}:
        sys.exit(__doc__)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        for case in cases():
            if families and case.family not in families:
                continue
            image = frame(case.precision)
            ours = gtune_us(case, Path(name))
            require_same_picture(case, Path(name), image)
            for contender, us in (("gtune", ours), ("OpenCV", opencv_us(case, image))):
                run = f"cpu/{case.name}/{contender}"
                rows.append({"run_name": run, "aggregate_name": "median", "real_time": us, "time_unit": "us"})
    context = {"opencv_version": cv2.__version__, "num_cpus": cv2.getNumberOfCPUs()}
    print(json.dumps({"context": context, "benchmarks": rows}, indent=2))


if __name__ == "__main__":
    main()
