"""Scores the first finding on realistic programs: its cause, its estimate, and its line.

Each program names its true cause in a comment, and marks the lines that an expert would point at.
"""

import json
import os
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import Bench, Report, output_of, print_table, step_us

PROGRAMS = Path(__file__).with_name("programs")
LARGEST_CHECKSUM_CHANGE = 0.01


@dataclass
class Recording:
    program: str
    cause: str
    lines: list[int]
    slow_run: int
    mended_run: int
    measured_gain: float
    tracing_cost: float


@dataclass
class Score:
    recording: Recording
    first: Report | None
    still_promised: float

    def names_cause(self) -> bool:
        return self.first is not None and self.first["id"] == self.recording.cause

    def estimate_holds(self) -> bool:
        return self.first is not None and abs(self.first["gain"] / self.recording.measured_gain - 1) <= 0.25

    def names_line(self) -> bool:
        where = self.first["where"] if self.first else {}
        is_in_program = Path(where.get("file") or "").name == self.recording.program
        return is_in_program and where["line"] in self.recording.lines

    def row(self) -> list[str]:
        return [
            f"`{self.recording.program}`",
            self.recording.cause,
            "the same" if self.names_cause() else self.first["id"] if self.first else "none",
            f"{self.first['gain']:.2f}" if self.first else "",
            f"{self.recording.measured_gain:.2f}",
            "yes" if self.names_line() else "NO",
            f"{self.still_promised:.2f}",
            f"{self.recording.tracing_cost:.0%}",
        ]


def record(bench: Bench, source: Path) -> Recording:
    text = source.read_text()
    runs, times_us, traced_times_us, checksums = [], [], [], []
    for version in ("slow", "mended"):
        command = bench.command(source, version)
        output = output_of(command)
        times_us.append(step_us(output))
        checksums.append(json.loads(output.splitlines()[1])["checksum"])
        # Counting is slow in a framework, and promises nothing for the kernels of libraries.
        flag = "--counters" if version == "slow" or source.suffix == ".cu" else "--no-counters"
        report, traced_output = bench.profile("causes", f"{source.name}.{version}", command, flag)
        runs.append(report["run"])
        traced_times_us.append(step_us(traced_output))
    if abs(checksums[1] / checksums[0] - 1) > LARGEST_CHECKSUM_CHANGE:
        sys.exit(f"the fixed version of {source.name} computes something else")
    return Recording(
        program=source.name,
        cause=re.findall(r"Cause: (\S+)", text)[0],
        lines=[number for number, line in enumerate(text.splitlines(), 1) if line.endswith("Culprit.")],
        slow_run=runs[0],
        mended_run=runs[1],
        measured_gain=times_us[0] / times_us[1],
        tracing_cost=traced_times_us[0] / times_us[0] - 1,
    )


def score(bench: Bench, recording: Recording, *flags: str) -> Score:
    slow, mended = (
        bench.explain("causes", run, *flags) for run in (recording.slow_run, recording.mended_run)
    )
    promised = max((finding["gain"] for finding in mended["findings"]), default=1)
    return Score(recording, next(iter(slow["findings"]), None), promised)


def print_scores(scores: list[Score]) -> bool:
    heading = ["Program", "Cause", "First finding", "Estimated", "Measured", "Line", "Promised when fixed"]
    print_table([*heading, "Tracing's cost"], [one.row() for one in scores])
    found = [one for one in scores if one.names_cause()]
    estimated = sum(one.estimate_holds() for one in found)
    located = sum(one.names_line() for one in scores)
    print(
        f"Of {len(scores)}: {len(found)} causes first, {estimated} of those within 25%, {located} right lines.\n"
    )
    return len(found) >= 0.9 * len(scores) and estimated >= 0.8 * len(found) and located >= 0.8 * len(scores)


def prove(bench: Bench, set_name: str, only: list[str]) -> bool:
    """A program that the folder already has is judged again from its recording, which needs no GPU."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PROGRAMS), os.environ.get("PYTHONPATH")]))
    sources = sorted((PROGRAMS / set_name).glob("*.*"))
    results = {
        source: bench.folder / f"{source.name}.recording"
        for source in sources
        if not only or source.name in only
    }
    missing = [source for source, result in results.items() if not result.exists()]
    bench.build(missing, "-lineinfo", "-Xlinker=--as-needed", "-lcublas")
    for source in missing:
        results[source].write_text(json.dumps(asdict(record(bench, source))))
    recordings = [Recording(**json.loads(result.read_text())) for result in results.values()]
    holds = print_scores([score(bench, recording) for recording in recordings])
    print("Without hardware counters:\n")
    print_scores([score(bench, recording, "--no-counters") for recording in recordings])
    return holds
