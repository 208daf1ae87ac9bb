#!/usr/bin/env python3
"""Times an exhaustive, verified sweep of tunable_conv.cu by gtune and by Kernel Tuner, and prints a table.

gtune is timed as a whole command. Kernel Tuner is timed once Python, CUDA and the right answer are ready.
Each winner is judged by the other tuner's clock. GTUNE names the program.
"""

import csv
import json
import os
import subprocess
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

import cupy
import cupyx.scipy.ndimage
import kernel_tuner
import numpy

SPEC = Path(__file__).with_name("tunable_conv.toml")
SPACE: dict[str, list[int]] = tomllib.loads(SPEC.read_text())["parameters"]
SIDE = 4096
TAPS = 15

Point = tuple[int, ...]


@dataclass
class Sweep:
    tuner: str
    seconds: float
    times_us: dict[Point, float]
    winner: Point

    def over_its_best(self, point: Point) -> float:
        return self.times_us[point] / min(self.times_us.values())


def gtune(*arguments: str | Path) -> str:
    return subprocess.check_output([os.environ["GTUNE"], *arguments], text=True)


def sweep_with_gtune(folder: Path, *flags: str) -> Sweep:
    os.environ.update(GTUNE_DB=str(folder / "results.db"), GTUNE_CACHE=str(folder / "cache"))
    start = time.perf_counter()
    report = json.loads(gtune("sweep", SPEC, "--gpu", "0", "--strategy", "exhaustive", "--json", *flags))
    seconds = time.perf_counter() - start
    rows = csv.DictReader(gtune("export", SPEC, "--format", "csv", "-o", "-").splitlines())
    times_us = {
        tuple(int(row[name]) for name in SPACE): float(row["time_us"])
        for row in rows
        if row["status"] == "ok"
    }
    winner = tuple(report["best"][0]["config"][name] for name in SPACE)
    return Sweep(" ".join(["gtune", *flags]), seconds, times_us, winner)


def sweep_with_kernel_tuner() -> Sweep:
    random = numpy.random.default_rng(7)
    image = random.random((SIDE + TAPS - 1,) * 2, numpy.float32)
    taps = random.random((TAPS, TAPS), numpy.float32) / TAPS**2
    inside = slice(TAPS // 2, -(TAPS // 2))
    answer = cupyx.scipy.ndimage.correlate(cupy.asarray(image), cupy.asarray(taps))[inside, inside].get()
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        "conv",
        SPEC.with_suffix(".cu").read_text(),
        (SIDE, SIDE),
        [numpy.zeros_like(answer), image],
        SPACE,
        grid_div_x=["block_size_x", "tile_x"],
        grid_div_y=["block_size_y", "tile_y"],
        cmem_args={"taps": taps},
        answer=[answer, None],
        atol=1e-4,
        lang="cupy",
        quiet=True,
    )
    seconds = time.perf_counter() - start
    times_us = {
        tuple(result[name] for name in SPACE): result["time"] * 1000
        for result in results
        if isinstance(result["time"], float)
    }
    winner = min(times_us, key=times_us.__getitem__)
    return Sweep(f"Kernel Tuner {kernel_tuner.__version__}", seconds, times_us, winner)


def row_of(sweep: Sweep, peer: Sweep, judge: Sweep) -> str:
    return (
        f"| {sweep.tuner} | {len(sweep.times_us)} | {sweep.seconds:.1f} | {peer.seconds / sweep.seconds:.1f}x "
        f"| {', '.join(map(str, sweep.winner))} | {sweep.times_us[sweep.winner]:.1f} "
        f"| {judge.over_its_best(sweep.winner):.3f} |"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CUDA_CACHE_DISABLE="1", CUPY_CACHE_DIR=folder)
        own = [
            sweep_with_gtune(Path(folder, "plain"), "--no-counters"),
            sweep_with_gtune(Path(folder, "counted")),
        ]
        peer = sweep_with_kernel_tuner()
    print("| Tuner | Verified | Seconds | Sooner | Winner | Its µs | Over the best, by the other's clock |")
    print("|---|---|---|---|---|---|---|")
    for sweep in own:
        print(row_of(sweep, peer, judge=peer))
    print(row_of(peer, peer, judge=own[0]))


if __name__ == "__main__":
    main()
