"""This program plans the heating and venting of a greenhouse by simulating many candidate schedules.
Slow: Each plan launches about a thousand tiny kernels from Python.
Fixed: The same kernels are captured once in a CUDA graph, which is replayed."""
# Cause: launch-bound

from collections.abc import Callable

import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor

CANDIDATES = 2048
PERIODS = 48


def simulate(heating: Tensor, venting: Tensor, outside: Tensor) -> Tensor:
    air = torch.full_like(heating[0], 18.0)
    damp = torch.full_like(air, 0.7)
    cost = torch.zeros_like(air)
    for heat, vent, weather in zip(heating, venting, outside, strict=True):  # Culprit.
        exchange = 0.05 + 0.2 * vent  # Culprit.
        air = air + 3.5 * heat - exchange * (air - weather)  # Culprit.
        damp = damp + 0.002 * air - exchange * (damp - 0.45)  # Culprit.
        cost = cost + heat + 0.05 * (air - 21.0).square() + torch.relu(damp - 0.8)  # Culprit.
    return cost


def captured(work: Callable[[], None]) -> Callable[[], None]:
    # Libraries set themselves up on first use, which must not happen during capture.
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        work()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return graph.replay


def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(6)
    noise = 0.6 * torch.randn(2, PERIODS, CANDIDATES, device="cuda")
    outside = 9.0 + 5.0 * torch.sin(torch.linspace(0.0, 6.28, PERIODS, device="cuda"))
    plan = torch.zeros(2, PERIODS, 1, device="cuda")
    expected_cost = torch.zeros((), device="cuda")

    def improve() -> None:
        heating, venting = torch.sigmoid(plan + noise)
        cost = simulate(heating, venting, outside)  # Culprit.
        weights = torch.softmax(-0.2 * cost, dim=0)
        plan.add_((noise * weights).sum(dim=2, keepdim=True), alpha=0.5)
        expected_cost.copy_((cost * weights).sum())

    step = captured(improve) if fixed else improve
    plan.zero_()
    time_steps(35, step, torch.cuda.synchronize)
    report(expected_cost)


if __name__ == "__main__":
    main()
