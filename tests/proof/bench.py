"""Builds programs, and runs them with and without gtune, on GPU 0."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PLANTED = ROOT / "examples" / "planted"

Report = dict[str, Any]


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def step_us(output: str) -> float:
    """What a program on planted.cuh or planted.py printed."""
    return float(json.loads(output.splitlines()[0])["step_us"])


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


@dataclass
class Bench:
    folder: Path
    gtune: str = os.environ.get("GTUNE", str(ROOT / "build" / "bin" / "gtune"))

    def build(self, sources: list[Path], *more_flags: str) -> None:
        def compile_one(source: Path) -> None:
            flags = ["-std=c++17", "-O2", "-g", "-arch=native", f"-I{ROOT}", *more_flags]
            subprocess.run(["nvcc", *flags, source, "-o", self.folder / source.stem], check=True)

        missing = [s for s in sources if s.suffix == ".cu" and not (self.folder / s.stem).exists()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_one, missing))

    def command(self, source: Path, *arguments: str) -> list[str]:
        """With a relative path, so that a recording names no folder of the machine that made it."""
        if source.suffix == ".py":
            return [Path(sys.executable).name, os.path.relpath(source), *arguments]
        return [os.path.join(".", os.path.relpath(self.folder / source.stem)), *arguments]

    def profile_command(self, database: str, report: Path, command: list[str], *flags: str) -> list[str]:
        return [self.gtune, "profile", *self.flags(database), "--output", str(report), *flags, "--", *command]

    def profile(self, database: str, name: str, command: list[str], *flags: str) -> tuple[Report, str]:
        """The report, and the program's own output."""
        report = self.folder / f"{name}.json"
        output = output_of(self.profile_command(database, report, command, *flags))
        return json.loads(report.read_text()), output

    def explain(self, database: str, run: int, *flags: str) -> Report:
        report: Report = json.loads(
            output_of([self.gtune, "explain", str(run), *self.flags(database), *flags])
        )
        return report

    def flags(self, database: str) -> list[str]:
        return ["--db", str(self.folder / f"{database}.db"), "--json", "--all"]
