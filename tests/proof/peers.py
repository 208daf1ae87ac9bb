"""Do gtune's times, bytes and counters agree with Nsight Compute's and with PyTorch's profiler's?"""

import csv
import json
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench import PLANTED, Bench, output_of, print_table

TORCH_WORK = Path(__file__).with_name("torch_work.py")
DURATION = "gpu__time_duration.sum"
# For each program, the counters on which its finding rests.
COUNTERS = {
    "uncoalesced": [
        "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
        "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
        "dram__bytes_read.sum",
    ],
    "bank_conflicts": ["l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"],
    "low_occupancy": ["sm__warps_active.avg.per_cycle_active"],
}


@dataclass
class Row:
    what: str
    peer: str
    ours: float
    theirs: float

    def difference(self) -> float:
        return self.ours / self.theirs - 1


def against_ncu(bench: Bench, program: str, counters: list[str]) -> list[Row]:
    command = bench.command(PLANTED / f"{program}.cu", "slow")
    # ncu runs kernels one at a time, and PyTorch's profiler does not, so each is met on its own terms.
    report, _ = bench.profile("peers", program, command, "--serial", "--counters")
    kernel, counted = report["kernels"][0], report["counters"][0]
    log = bench.folder / f"{program}.ncu.csv"
    output_of(
        ["ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--print-units", "base"]
        + ["--kernel-name", plain_name(kernel["name"]), "--launch-skip", "2", "--launch-count", "3"]
        + ["--metrics", ",".join([DURATION, *counters]), "--log-file", str(log), *command]
    )
    values = defaultdict(list)
    for row in csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')):
        values[row["Metric Name"]].append(float(row["Metric Value"].replace(",", "")))
    theirs = {metric: statistics.median(samples) for metric, samples in values.items()}
    return [
        Row(f"{program}: kernel, µs", "ncu", kernel["mean_us"], theirs[DURATION] / 1e3),
        *(Row(f"{program}: `{name}`", "ncu", counted["values"][name], theirs[name]) for name in counters),
    ]


def plain_name(kernel: str) -> str:
    return (
        kernel.replace("(anonymous namespace)::", "").split("(")[0].split("<")[0].split("::")[-1].split()[-1]
    )


def against_torch(bench: Bench) -> list[Row]:
    report, _ = bench.profile("peers", "torch_work", bench.command(TORCH_WORK))
    trace = bench.folder / "torch_work.trace.json"
    output_of(bench.command(TORCH_WORK, str(trace)))
    events = json.loads(trace.read_text())["traceEvents"]
    rows = []
    for kernel in report["kernels"]:
        if kernel["count"] < 20 or kernel["mean_us"] < 100:
            continue
        name = plain_name(kernel["name"])
        times = [e["dur"] for e in events if e.get("cat") == "kernel" and plain_name(e["name"]) == name]
        rows.append(Row(f"`{name[:40]}`, µs", "PyTorch", kernel["mean_us"], statistics.mean(times)))
    for activity, direction in (("upload", "HtoD"), ("download", "DtoH")):
        ours = sum(copies["bytes"] for copies in report["copies"] if copies["activity"] == activity)
        copies = [e for e in events if e.get("cat") == "gpu_memcpy" and direction in e["name"]]
        rows.append(
            Row(f"bytes of all {activity}s", "PyTorch", ours, sum(e["args"]["bytes"] for e in copies))
        )
    return rows


def prove(bench: Bench) -> bool:
    bench.build([PLANTED / f"{program}.cu" for program in COUNTERS])
    rows = [row for program, counters in COUNTERS.items() for row in against_ncu(bench, program, counters)]
    rows += against_torch(bench)

    def number(value: float) -> str:
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"

    print_table(
        ["What", "Peer", "gtune", "The peer", "Difference"],
        [[r.what, r.peer, number(r.ours), number(r.theirs), f"{r.difference():+.1%}"] for r in rows],
    )
    return all(abs(row.difference()) <= 0.05 for row in rows)
