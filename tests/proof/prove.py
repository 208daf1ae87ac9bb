"""Reproduces docs/measurements/accuracy.md on GPU 0, and fails if a bar is missed.

Needs nvcc, ncu, PyTorch, CuPy and JAX. GTUNE names another gtune to measure.
"""

import argparse
import sys
from pathlib import Path

import peers
import planted_causes
import real_causes
import tracing_cost
from bench import Bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the programs, the reports and the databases")
    parser.add_argument(
        "--part", action="append", choices=["planted", "causes", "peers", "cost"], help="[all]"
    )
    parser.add_argument("--only", action="append", default=[], metavar="FILE", help="one example program")
    parser.add_argument("--set", default="fifth", help="the folder in tests/proof/programs [fifth]")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.folder)
    parts = {
        "planted": lambda: planted_causes.prove(bench, arguments.only),
        "causes": lambda: real_causes.prove(bench, arguments.set, arguments.only),
        "peers": lambda: peers.prove(bench),
        "cost": lambda: tracing_cost.prove(bench),
    }
    missed = [name for name in arguments.part or parts if not parts[name]()]
    if missed:
        sys.exit(f"a bar is missed in: {', '.join(missed)}")


if __name__ == "__main__":
    main()
