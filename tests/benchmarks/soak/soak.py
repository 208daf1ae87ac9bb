#!/usr/bin/env python3
"""Whether sweeps on GPU 0 agree with each other and keep their memory flat. It fails if not.

Usage: soak.py NEW_FOLDER. GTUNE names the program.
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

GTUNE = os.environ["GTUNE"]
SWEEPS = 5
TURNS = 3
MOST_SPREAD = 1.02
MOST_GROWTH_MB = 32

Json = dict[str, Any]


def gtune(*arguments: str | Path) -> str:
    return subprocess.check_output([GTUNE, *arguments], text=True)


def winners_file(folder: Path, number: int) -> Json:
    database = folder / f"{number}.db"
    gtune("sweep", "smooth", "--gpu", "0", "--db", database)
    exported: Json = json.loads(gtune("export", "smooth", "--db", database, "--format", "json", "-o", "-"))
    return exported


def name_of(winner: Json) -> str:
    return f"{winner['workload']['precision']}, batch {winner['workload']['batch']}"


def spreads_of_winners(folder: Path) -> dict[str, float]:
    """The slowest winning kernel's time over the fastest's, in each workload where the sweeps differ."""
    exports = [winners_file(folder, number) for number in range(SWEEPS)]
    kernels: dict[str, dict[str, Json]] = defaultdict(dict)
    for exported in exports:
        for winner in exported["winners"]:
            if winner["config"]["memory"] == "device":
                kernels[name_of(winner)][json.dumps(winner["config"])] = winner
    # A file holds one winner for each workload.
    files = []
    for number, row in enumerate(zip_longest(*(one.values() for one in kernels.values() if len(one) > 1))):
        files.append(folder / f"rivals{number}.json")
        files[-1].write_text(json.dumps(exports[0] | {"winners": list(filter(None, row))}))
    times_us: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    for file in files * TURNS:
        checked = json.loads(gtune("check", "smooth", "--against", file, "--fail-over", "90%", "--json"))
        for winner in checked["winners"]:
            times_us[name_of(winner)][file].append(winner["time_us"])
    print(
        f"{SWEEPS} fresh sweeps of smooth chose one kernel in {len(kernels) - len(times_us)} of {len(kernels)} workloads."
    )
    spreads = {}
    for name, by_kernel in times_us.items():
        medians = sorted(map(statistics.median, by_kernel.values()))
        spreads[name] = medians[-1] / medians[0]
        print(f"{name}: {', '.join(f'{us:.2f}' for us in medians)} µs, within {spreads[name] - 1:.1%}")
    return spreads


def host_mb(pid: int) -> float:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    pages = sum(int(Path(f"/proc/{one}/statm").read_text().split()[1]) for one in [pid, *children])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6


def gpu_mb() -> float:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return float(subprocess.check_output(query)) * 2**20 / 1e6


def stored_trials(database: Path) -> int:
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'trials'").fetchone():
            return 0
        return int(connection.execute("SELECT count(*) FROM trials").fetchone()[0])


def growth_mb(folder: Path) -> tuple[float, float]:
    """Of the host's and the GPU's memory, from the 500th trial to the 9,500th."""
    database = folder / "many.db"
    spec = Path(__file__).with_name("many.toml")
    command = [GTUNE, "sweep", str(spec), "--strategy", "exhaustive", "--no-counters", "--db", str(database)]
    readings = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as sweep:
        for mark in (500, 9500):
            while stored_trials(database) < mark:
                if sweep.poll() is not None:
                    sys.exit("the sweep ended early")
                time.sleep(0.1)
            readings.append((host_mb(sweep.pid), gpu_mb()))
    (host_before, gpu_before), (host_after, gpu_after) = readings
    return host_after - host_before, gpu_after - gpu_before


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir()
    spread = max(spreads_of_winners(folder).values(), default=1)
    host, gpu = growth_mb(folder)
    print(f"Over 9,000 trials the host's memory grew by {host:.0f} MB, and the GPU's by {gpu:.0f} MB.")
    sys.exit(spread > MOST_SPREAD or max(host, gpu) > MOST_GROWTH_MB)


if __name__ == "__main__":
    main()
