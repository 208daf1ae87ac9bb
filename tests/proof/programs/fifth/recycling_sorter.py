"""Classifies the items on a recycling belt from their infrared spectra and books them into bins.
Slow: The booking loop reads each item's results from the GPU, and waits for the GPU every time.
Fixed: The results of a batch are read once before the loop."""
# Cause: sync-bound

from dataclasses import dataclass, field

import torch
from steps import report, time_steps, wants_fixed
from torch import nn

MATERIALS = ("PET", "HDPE", "PVC", "PP", "paper", "glass", "metal", "film")
ITEMS = 128
SPOTS = 64
BANDS = 256
SURE_ENOUGH = 0.2


@dataclass
class Ledger:
    counts: dict[str, int] = field(default_factory=dict)
    confidence: float = 0.0

    def book(self, material: int, confidence: float) -> None:
        name = MATERIALS[material] if confidence > SURE_ENOUGH else "residue"
        self.counts[name] = self.counts.get(name, 0) + 1
        self.confidence += confidence


def classify(model: nn.Module, spectra: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    # Each spectrum is standardised because dirt and distance change its level but not its shape.
    standardised = nn.functional.layer_norm(spectra, (BANDS,))
    logits = model(standardised).float().mean(dim=1)
    return (8 * logits).softmax(dim=1).max(dim=1)


def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(2)
    torch.set_grad_enabled(False)
    model = nn.Sequential(
        nn.Linear(BANDS, 512), nn.ReLU(), nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, len(MATERIALS))
    ).to("cuda", torch.float16)
    belt = (torch.rand(ITEMS, 1, BANDS) + 0.2 * torch.rand(ITEMS, SPOTS, BANDS)).half().cuda()
    ledger = Ledger()

    def step() -> None:
        confidences, materials = classify(model, belt)
        if fixed:
            for material, confidence in zip(materials.tolist(), confidences.tolist(), strict=True):
                ledger.book(material, confidence)
        else:
            for i in range(ITEMS):
                ledger.book(materials[i].item(), confidences[i].item())  # Culprit.

    time_steps(60, step, torch.cuda.synchronize)
    report(ledger.confidence + ledger.counts.get("residue", 0))


if __name__ == "__main__":
    main()
