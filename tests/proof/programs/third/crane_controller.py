"""Steers a gantry crane by rolling out many noisy plans and blending those that swing the load least.
Slow: Each control step launches hundreds of tiny kernels from Python.
Fixed: The control step is captured once as a CUDA graph and replayed."""
# Cause: launch-bound

from collections.abc import Callable

import torch
from steps import report, time_steps, wants_fixed

DEVICE = "cuda"
ROLLOUTS = 2048
HORIZON = 50
TICK = 0.05
ROPE = 6.0
TARGET = 4.0


def advance(state: list[torch.Tensor], push: torch.Tensor) -> list[torch.Tensor]:
    position, speed, angle, swing = state
    torque = 9.81 * angle.sin() + push * angle.cos()  # Culprit.
    speed = speed.add(push, alpha=TICK)  # Culprit.
    swing = swing.sub(torque, alpha=TICK / ROPE)  # Culprit.
    return [position.add(speed, alpha=TICK), speed, angle.add(swing, alpha=TICK), swing]  # Culprit.


class Controller:
    def __init__(self) -> None:
        self.crane = torch.zeros(4, 1, device=DEVICE)
        self.plan = torch.zeros(HORIZON, 1, device=DEVICE)
        self.noise = 0.5 * torch.randn(HORIZON, ROLLOUTS, device=DEVICE)

    def control(self) -> None:
        pushes = (self.plan + self.noise).clamp(-1, 1)
        state = list(self.crane.expand(4, ROLLOUTS))
        cost = torch.zeros(ROLLOUTS, device=DEVICE)
        for push in pushes:  # Culprit.
            state = advance(state, push)  # Culprit.
            cost += (state[0] - TARGET).square() + 40 * state[2].square()  # Culprit.
        blend = (pushes * (-0.05 * cost).softmax(dim=0)).sum(dim=1, keepdim=True)
        self.crane.copy_(torch.stack(advance(list(self.crane), blend[0])))
        self.plan.copy_(blend.roll(-1, dims=0))


def captured(work: Callable[[], None]) -> Callable[[], None]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return graph.replay


def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(8)
    controller = Controller()
    # One step before the capture loads every kernel.
    controller.control()
    step = captured(controller.control) if fixed else controller.control
    time_steps(35, step, torch.cuda.synchronize)
    report(controller.crane.abs().sum())


if __name__ == "__main__":
    main()
