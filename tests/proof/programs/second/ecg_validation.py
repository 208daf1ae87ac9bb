"""Validates a heart rhythm classifier and builds its confusion matrix and mean confidence.
Slow: the label, prediction and confidence of each recording are read back one at a time.
Fixed: the tallies stay on the GPU and are read once at the end.
"""
# Cause: sync-bound

import torch
from steps import report, time_steps, wants_fixed
from torch import nn

RECORDINGS, BEATS, SAMPLES, WIDTH, RHYTHMS = 128, 384, 256, 2048, 8


class RhythmClassifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.beat_encoder = nn.Sequential(
            nn.Linear(SAMPLES, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 512)
        )
        self.head = nn.Linear(512, RHYTHMS)

    def forward(self, beats: torch.Tensor) -> torch.Tensor:
        return self.head(self.beat_encoder(beats).mean(dim=1)).float().softmax(dim=1)


class HostTally:
    def __init__(self) -> None:
        self.confusion = [0] * RHYTHMS**2
        self.confidence = 0.0

    def update(self, labels, predictions, confidences) -> None:
        for i in range(len(labels)):
            truth = labels[i].item()  # Culprit.
            guess = predictions[i].item()  # Culprit.
            self.confusion[truth * RHYTHMS + guess] += 1
            self.confidence += confidences[i].item()  # Culprit.

    def result(self) -> tuple[list[int], float]:
        return self.confusion, self.confidence


class DeviceTally:
    def __init__(self) -> None:
        self.confusion = torch.zeros(RHYTHMS**2, dtype=torch.int64, device="cuda")
        self.confidence = torch.zeros((), device="cuda")

    def update(self, labels, predictions, confidences) -> None:
        self.confusion.index_add_(0, labels * RHYTHMS + predictions, torch.ones_like(labels))
        self.confidence += confidences.sum()

    def result(self) -> tuple[list[int], float]:
        return self.confusion.tolist(), self.confidence.item()


@torch.no_grad()
def main() -> None:
    tally = DeviceTally() if wants_fixed() else HostTally()
    torch.manual_seed(17)
    with torch.device("cuda"):
        model = RhythmClassifier().bfloat16().eval()
        beats = torch.randn(RECORDINGS, BEATS, SAMPLES, dtype=torch.bfloat16)
        labels = torch.randint(RHYTHMS, (RECORDINGS,))

    def validate_batch() -> None:
        confidences, predictions = model(beats).max(dim=1)
        tally.update(labels, predictions, confidences)

    time_steps(20, validate_batch, torch.cuda.synchronize)
    confusion, confidence = tally.result()
    correct = sum(confusion[:: RHYTHMS + 1])
    report((correct + confidence) / sum(confusion))


if __name__ == "__main__":
    main()
