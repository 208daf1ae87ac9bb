"""Joins benchmark results into one Markdown table for each family: table.py RESULTS.json..."""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Case:
    times_us: dict[str, float] = field(default_factory=dict)
    over_sweep: float | None = None


def read_cases(files: list[Path]) -> dict[str, dict[str, Case]]:
    """By family and case, in the order in which they were registered."""
    families: dict[str, dict[str, Case]] = defaultdict(lambda: defaultdict(Case))
    for file in files:
        entries = json.loads(file.read_text())["benchmarks"]
        for entry in sorted(entries, key=lambda entry: entry.get("family_index", 0)):
            if entry.get("aggregate_name") != "median":
                continue
            family, name, contender = entry["run_name"].split("/")[:3]
            case = families[family][name]
            case.times_us[contender] = entry["real_time"]
            case.over_sweep = entry.get("vs_sweep", case.over_sweep)
    return families


def three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def row_of(name: str, case: Case, peers: list[str]) -> list[str]:
    own = case.times_us["gtune"]
    times = [case.times_us.get(peer) for peer in peers]
    cells = [f"{three_digits(time)} ({time / own:.2f}x)" if time else "" for time in times]
    return [name, f"**{three_digits(own)}**", *cells, f"{case.over_sweep:.3f}" if case.over_sweep else ""]


def table_of(cases: dict[str, Case]) -> str:
    peers = list(dict.fromkeys(peer for case in cases.values() for peer in case.times_us if peer != "gtune"))
    rows = [["Case", "gtune", *peers, "Header ÷ sweep"], *(row_of(*case, peers) for case in cases.items())]
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def main() -> None:
    for family, cases in read_cases([Path(name) for name in sys.argv[1:]]).items():
        print(f"## {family}\n\n{table_of(cases)}\n")


if __name__ == "__main__":
    main()
