"""This program screens the model updates that phones send for a keyboard and averages the trusted ones.
Slow: The host waits for each statistic of each update before it asks for the next.
Fixed: The statistics stay on the GPU until all of them can be read together."""
# Cause: sync-bound

import torch
from steps import report, time_steps, wants_fixed
from torch import Tensor

PHONES = 160
PARAMETERS = 24576
CLIP_NORM = 1.8
LARGEST_ENTRY = 0.2


def screen(updates: list[Tensor]) -> list[float]:
    statistics = []
    for update in updates:
        statistics.append(torch.linalg.vector_norm(update).item())  # Culprit.
        statistics.append(update.amax().item())  # Culprit.
        statistics.append(update.amin().item())  # Culprit.
    return statistics


def screen_together(updates: list[Tensor]) -> list[float]:
    statistics = []
    for update in updates:
        statistics.append(torch.linalg.vector_norm(update))
        statistics.append(update.amax())
        statistics.append(update.amin())
    return torch.stack(statistics).tolist()


def trust(norm: float, highest: float, lowest: float) -> float:
    if max(highest, -lowest) > LARGEST_ENTRY:
        return 0.0
    return min(1.0, CLIP_NORM / norm)


def main() -> None:
    measure = screen_together if wants_fixed() else screen
    torch.manual_seed(21)
    inbox = 0.01 * torch.randn(PHONES, PARAMETERS, device="cuda") + 0.004
    inbox[::9] *= 12.0
    inbox[::4] *= 1.5
    updates = list(inbox)
    model = torch.zeros(PARAMETERS, device="cuda")
    momentum = torch.zeros_like(model)

    def step() -> None:
        statistics = measure(updates)  # Culprit.
        weights = [trust(*statistics[i : i + 3]) for i in range(0, len(statistics), 3)]
        shares = torch.tensor(weights, device="cuda") / sum(weights)
        momentum.mul_(0.9).add_((shares[:, None] * inbox).sum(dim=0))
        model.add_(momentum, alpha=0.1)

    time_steps(20, step, torch.cuda.synchronize)
    report(model.norm())


if __name__ == "__main__":
    main()
