#!/usr/bin/env python3
"""Times PyTorch on the cases of the C++ benchmarks, and prints JSON in Google Benchmark's shape.

As in timing.cpp, calls are replayed back to back as a CUDA graph, so Python's overhead does not count.
"""

import json
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import torch

Call = Callable[[], object]

REPETITIONS = 7
GRAPH_US = 2000

# As in reduce/benchmark.cpp: operation, width, height and batch.
REDUCTIONS = [
    ("sum", 16384, 16384, 1),
    ("sum", 1920, 1080, 1),
    ("sum", 1920, 1080, 16),
    ("sum", 4096, 1, 1024),
    ("sum", 64, 1, 1 << 20),
    ("max", 1920, 1080, 1),
    ("sum", 1921, 1081, 16),
    ("sum", 67, 1, 1 << 20),
    ("sum", 3, 1, 1 << 20),
]


def record(call: Call, calls: int) -> torch.cuda.CUDAGraph:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            call()
    return graph


def replay_us(graph: torch.cuda.CUDAGraph) -> float:
    """The first replay brings the data back into L2."""
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    graph.replay()
    start.record()
    graph.replay()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) * 1000


def median_us(call: Call) -> float:
    call()
    calls = 2 + int(2 * GRAPH_US / replay_us(record(call, 2)))
    graph = record(call, calls)
    return statistics.median(replay_us(graph) for _ in range(REPETITIONS)) / calls


def reductions() -> Iterator[tuple[str, Call]]:
    for op, width, height, batch in REDUCTIONS:
        images = torch.randint(16, (batch, width * height), dtype=torch.float32, device="cuda") * 2 - 15
        results = torch.empty(batch, device="cuda")
        reduce = torch.amax if op == "max" else torch.sum
        yield f"reduce/f32 {op}, {batch} of {width}x{height}", partial(reduce, images, 1, out=results)


def main() -> None:
    torch.manual_seed(1)
    benchmarks = [
        {"run_name": f"{case}/PyTorch", "aggregate_name": "median", "real_time": median_us(call)}
        for case, call in reductions()
    ]
    print(json.dumps({"benchmarks": benchmarks}, indent=2))


if __name__ == "__main__":
    main()
