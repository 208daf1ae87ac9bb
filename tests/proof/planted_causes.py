"""Is each injected bottleneck found first, absent from the fixed version, and is its speedup as estimated?"""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import PLANTED, Bench, Report, output_of, print_table, step_us

WHOLE_CALL = {
    "transfer-bound",
    "pageable-copies",
    "small-copies",
    "round-trips",
    "no-overlap",
    "page-faults",
    "allocation-overhead",
    "launch-bound",
    "sync-bound",
    "host-bound",
    "conversion-kernels",
}


@dataclass
class Pair:
    program: str
    planted: str
    slow_run: int
    mended_run: int
    measured_gain: float
    first: bool
    absent: bool
    estimated_gain: float | None

    def estimate_holds(self) -> bool:
        return self.estimated_gain is not None and abs(self.estimated_gain / self.measured_gain - 1) <= 0.25


def ids(report: Report) -> list[str]:
    return [finding["id"] for finding in report["findings"]]


def judge(bench: Bench, source: Path) -> Pair:
    planted = source.stem.replace("_", "-")
    whole_call = planted in WHOLE_CALL
    reports: dict[str, list[Report]] = {}
    times_us = {}
    for version in ("slow", "mended"):
        command = bench.command(source, version)
        # Counters can put another finding first, but cannot bring a whole-call finding back.
        counted = source.suffix == ".cu" and (version == "slow" or not whole_call)
        flag = "--counters" if counted else "--no-counters"
        report, traced_output = bench.profile("planted", f"{source.name}.{version}", command, flag)
        reports[version] = [report]
        if whole_call and counted:
            reports[version].append(bench.explain("planted", report["run"], "--no-counters"))
        # Tracing slows the host, which only the whole-call programs depend on.
        times_us[version] = step_us(output_of(command) if whole_call else traced_output)
    slow, mended = reports["slow"], reports["mended"]
    return Pair(
        program=source.name,
        planted=planted,
        slow_run=slow[0]["run"],
        mended_run=mended[0]["run"],
        measured_gain=times_us["slow"] / times_us["mended"],
        first=all(ids(report)[:1] == [planted] for report in slow),
        absent=all(planted not in ids(report) for report in mended),
        estimated_gain=next((f["gain"] for f in slow[0]["findings"] if f["id"] == planted), None),
    )


def prove(bench: Bench, only: list[str]) -> bool:
    sources = [s for s in sorted(PLANTED.iterdir()) if s.suffix in (".cu", ".py") and s.stem != "planted"]
    sources = [source for source in sources if not only or source.name in only]
    bench.build(sources)
    # A program that is run again replaces its own result, and leaves the others.
    results = bench.folder / "planted.json"
    judged = {row["program"]: row for row in json.loads(results.read_text())} if results.exists() else {}
    for source in sources:
        judged[source.name] = asdict(judge(bench, source))
        print(judged[source.name], file=sys.stderr, flush=True)
        results.write_text(json.dumps(list(judged.values()), indent=1))

    pairs = [Pair(**row) for row in judged.values()]
    pairs.sort(key=lambda pair: pair.planted not in WHOLE_CALL)
    print_table(
        ["Program", "First finding", "Absent when fixed", "Estimated speedup", "Measured speedup"],
        [
            [
                f"`{pair.program}`",
                "yes" if pair.first else "NO",
                "yes" if pair.absent else "NO",
                f"{pair.estimated_gain:.2f}" if pair.estimated_gain else "none",
                f"{pair.measured_gain:.2f}",
            ]
            for pair in pairs
        ],
    )
    return (
        sum(pair.first for pair in pairs) >= 0.9 * len(pairs)
        and all(pair.absent for pair in pairs)
        and all(pair.first and pair.estimate_holds() for pair in pairs if pair.planted in WHOLE_CALL)
    )
