"""Decodes windows of forearm muscle signals into the joint angles of a prosthetic hand.
Slow: Each window launches hundreds of tiny kernels one by one from Python.
Fixed: The same kernels are captured once in a CUDA graph and replayed."""
# Cause: launch-bound

import itertools
from collections.abc import Callable

import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor, nn

ELECTRODES = 16
SAMPLES = 64
STATE = 96
JOINTS = 20


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.drive = nn.Linear(ELECTRODES, STATE)
        self.feedback = nn.Linear(STATE, STATE, bias=False)
        self.leak = nn.Parameter(torch.rand(STATE))
        self.joints = nn.Linear(STATE, JOINTS)

    def forward(self, window: Tensor) -> Tensor:
        drives = self.drive(window.abs())
        state = torch.zeros_like(drives[0])
        for drive in drives:  # Culprit.
            target = torch.tanh(drive + self.feedback(state))  # Culprit.
            state = torch.lerp(state, target, self.leak)  # Culprit.
        return 90 * self.joints(state).sigmoid()


def captured(model: nn.Module, window: Tensor) -> Callable[[], Tensor]:
    # Libraries set themselves up on first use, which must not happen during the capture.
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        model(window)
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        angles = model(window)

    def replay() -> Tensor:
        graph.replay()
        return angles

    return replay


def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(15)
    model = Decoder().cuda().requires_grad_(False)
    recording = itertools.cycle(torch.randn(32, SAMPLES, 1, ELECTRODES, device="cuda"))
    window = torch.zeros(SAMPLES, 1, ELECTRODES, device="cuda")
    pose = torch.zeros(1, JOINTS, device="cuda")
    replay = captured(model, window) if fixed else None

    def step() -> None:
        window.copy_(next(recording))
        angles = replay() if replay else model(window)  # Culprit.
        pose.lerp_(angles, 0.3)

    time_steps(70, step, torch.cuda.synchronize)
    report(pose.sum())


if __name__ == "__main__":
    main()
