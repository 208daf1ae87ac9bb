"""Steers a car along a lane by sampling steering sequences and weighting them by cost.

Slow: each plan launches several hundred tiny kernels from Python.
Fixed: the plan is captured once as a CUDA graph and replayed.
"""
# Cause: launch-bound

import torch

from steps import report, time_steps, wants_fixed

ROLLOUTS, HORIZON, DT, SPEED, WHEELBASE = 2048, 40, 0.05, 12.0, 2.7


def advance(offset, heading, steering):
    heading = heading + torch.tan(steering) * (SPEED * DT / WHEELBASE)  # Culprit.
    offset = offset + torch.sin(heading) * (SPEED * DT)  # Culprit.
    return offset, heading


def plan(pose, nominal, noise):
    """Returns the next pose and the improved steering sequence."""
    candidates = (nominal[:, None] + noise).clamp(-0.5, 0.5)
    offset, heading = pose[0], pose[1]
    cost = torch.zeros(ROLLOUTS, device="cuda")
    for steering in candidates:
        offset, heading = advance(offset, heading, steering)
        cost += offset * offset + 4.0 * heading * heading + steering * steering  # Culprit.
    weights = torch.softmax(cost / -20.0, dim=0)
    best = (candidates * weights).sum(1)
    return torch.stack(advance(pose[0], pose[1], best[0])), torch.cat([best[1:], best[-1:]])


def capture(function, *inputs):
    """Records a call on fixed input buffers and returns a function that replays it."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        function(*inputs)
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = function(*inputs)

    def replay():
        graph.replay()
        return outputs

    return replay


def main():
    fixed = wants_fixed()
    torch.manual_seed(0)
    pose = torch.tensor([1.5, 0.1], device="cuda")
    nominal = torch.zeros(HORIZON, device="cuda")
    noise = 0.05 * torch.randn(HORIZON, ROLLOUTS, device="cuda")
    replay = capture(plan, pose, nominal, noise) if fixed else None
    lane_error = torch.zeros((), device="cuda")

    def step():
        if replay is not None:
            next_pose, next_nominal = replay()
        else:
            next_pose, next_nominal = plan(pose, nominal, noise)
        pose.copy_(next_pose)
        nominal.copy_(next_nominal)
        lane_error.add_(pose[0].abs())

    time_steps(40, step, torch.cuda.synchronize)
    report(lane_error)


if __name__ == "__main__":
    main()
