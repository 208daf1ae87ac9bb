"""What tracing adds to a program, and what storing and analysing its records takes."""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path

from bench import Bench, output_of, print_table, step_us

SOURCE = Path(__file__).with_name("cost.cu")
ROUNDS = 3


def overhead(bench: Bench) -> bool:
    rows = []
    holds = True
    for mode, launches, words in (
        ("queued", 3000, "100 µs kernels, queued"),
        ("waiting", 3000, "100 µs kernels, with a wait after each"),
        ("empty", 50000, "empty kernels, queued"),
    ):
        command = bench.command(SOURCE, mode, str(launches))
        alone, traced = [], []
        for _ in range(ROUNDS):
            alone.append(step_us(output_of(command)))
            traced.append(step_us(bench.profile("cost", mode, command)[1]))
        alone_us, traced_us = statistics.median(alone), statistics.median(traced)
        rows.append([words, f"{alone_us:.2f}", f"{traced_us:.2f}", f"{traced_us / alone_us - 1:.1%}"])
        holds &= mode == "empty" or traced_us < 1.05 * alone_us
    print_table(["Program", "µs a launch", "traced", "added"], rows)
    return holds


def scale(bench: Bench) -> bool:
    rows = []
    costs = []
    holds = True
    for launches in (500_000, 5_000_000):
        report = bench.folder / f"scale{launches}.json"
        command = bench.profile_command("cost", report, bench.command(SOURCE, "empty", str(launches)))
        database = bench.folder / "cost.db"
        bytes_before = database.stat().st_size
        with subprocess.Popen(command, stdout=subprocess.PIPE) as gtune:
            assert gtune.stdout
            gtune.stdout.readline()  # The program's last act.
            program_ended = time.monotonic()
            _, status, usage = os.wait4(gtune.pid, 0)
        seconds = time.monotonic() - program_ended
        result = json.loads(report.read_text())
        megabytes = usage.ru_maxrss * 1024 / 1e6
        stored = (database.stat().st_size - bytes_before) / 1e6
        costs.append((seconds / launches, megabytes / launches))
        counts = [f"{result['records']:,}", str(result["lost_records"])]
        rows.append([*counts, f"{seconds:.1f}", f"{megabytes:.0f}", f"{stored:.0f}"])
        holds &= status == 0 and result["records"] >= 2 * launches and seconds < 60 and megabytes < 1000
    print_table(["Records", "Lost", "Seconds after the program", "Peak memory, MB", "Stored, MB"], rows)
    grows_linearly = all(large <= 1.2 * small for small, large in zip(*costs, strict=True))
    return holds and grows_linearly


def prove(bench: Bench) -> bool:
    bench.build([SOURCE])
    return all([overhead(bench), scale(bench)])
