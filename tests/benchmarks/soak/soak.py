#!/usr/bin/env python3
"""Whether sweeps on card 0 agree with each other and keep their memory flat. It fails if not.

GTUNE names the program.
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

GTUNE = os.environ["GTUNE"]
SWEEPS = 5
TURNS = 3
MOST_SPREAD = 1.02
MOST_GROWTH_MB = 32


def gtune(*arguments: str | Path) -> str:
    return subprocess.check_output([GTUNE, *arguments], text=True)


def kernel_winners(folder: Path, number: int) -> Path:
    database = folder / f"{number}.db"
    gtune("sweep", "smooth", "--gpu", "0", "--db", database)
    exported = json.loads(gtune("export", "smooth", "--db", database, "--format", "json", "-o", "-"))
    exported["winners"] = [one for one in exported["winners"] if one["config"]["memory"] == "device"]
    file = folder / f"{number}.json"
    file.write_text(json.dumps(exported))
    return file


def spread_of_winners(folder: Path) -> float:
    """The slowest winner's time over the fastest's, in the workload where that is most."""
    files = [kernel_winners(folder, number) for number in range(SWEEPS)]
    times_us: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    for file in files * TURNS:
        checked = json.loads(gtune("check", "smooth", "--against", file, "--fail-over", "90%", "--json"))
        for winner in checked["winners"]:
            times_us[json.dumps(winner["workload"])][file].append(winner["time_us"])
    medians = [list(map(statistics.median, by_sweep.values())) for by_sweep in times_us.values()]
    return max(max(of_workload) / min(of_workload) for of_workload in medians)


def host_mb(pid: int) -> float:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    pages = sum(int(Path(f"/proc/{one}/statm").read_text().split()[1]) for one in [pid, *children])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6


def card_mb() -> float:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return float(subprocess.check_output(query)) * 2**20 / 1e6


def stored_trials(database: Path) -> int:
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'trials'").fetchone():
            return 0
        return int(connection.execute("SELECT count(*) FROM trials").fetchone()[0])


def growth_mb(folder: Path) -> tuple[float, float]:
    """Of the host's and the card's memory, from the 500th trial to the 9,500th."""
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
            readings.append((host_mb(sweep.pid), card_mb()))
    (host_before, card_before), (host_after, card_after) = readings
    return host_after - host_before, card_after - card_before


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        host, card = growth_mb(Path(folder))
        print(f"Over 9,000 trials the host's memory grew by {host:.0f} MB, and the card's by {card:.0f} MB.")
        spread = spread_of_winners(Path(folder))
        print(f"The kernels that won {SWEEPS} fresh sweeps of smooth lie within {spread - 1:.1%}.")
    sys.exit(spread > MOST_SPREAD or max(host, card) > MOST_GROWTH_MB)


if __name__ == "__main__":
    main()
