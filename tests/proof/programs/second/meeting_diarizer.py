"""Works out how long each person talks in recorded meetings, with an encoder and a speaker matcher.
Slow: the encoder hands its embeddings to the host, and the matcher uploads them again.
Fixed: the embeddings stay on the GPU between the two stages.
"""
# Cause: round-trips

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed
from torch import nn

MEETINGS, FRAMES, FEATURES, WIDTH, VOICE, SPEAKERS = 16, 2048, 640, 2048, 256, 16


class VoiceEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(FEATURES, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.output = nn.Linear(WIDTH, VOICE)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        x = self.project(frames)
        for layer in self.layers:
            x = layer(F.gelu(x))
        return F.normalize(self.output(x), dim=-1)


class Diarizer:
    def __init__(self, keep_on_device: bool) -> None:
        self.keep_on_device = keep_on_device
        with torch.device("cuda"):
            self.encoder = VoiceEncoder().half().eval()
            self.voiceprints = F.normalize(torch.randn(MEETINGS, VOICE, SPEAKERS), dim=1).half()

    def embed(self, frames: torch.Tensor) -> torch.Tensor:
        embeddings = self.encoder(frames)
        if self.keep_on_device:
            return embeddings
        return embeddings.cpu()  # Culprit.

    def talking_time(self, embeddings: torch.Tensor) -> torch.Tensor:
        embeddings = embeddings.cuda()  # Culprit.
        similarity = torch.bmm(embeddings, self.voiceprints).float()
        return (12.0 * similarity).softmax(dim=-1).sum(dim=1)


@torch.no_grad()
def main() -> None:
    fixed = wants_fixed()
    torch.manual_seed(14)
    diarizer = Diarizer(keep_on_device=fixed)
    frames = torch.randn(MEETINGS, FRAMES, FEATURES, device="cuda", dtype=torch.float16)
    totals = torch.zeros(MEETINGS, SPEAKERS, device="cuda")

    def process_segment() -> None:
        totals.add_(diarizer.talking_time(diarizer.embed(frames)))

    time_steps(20, process_segment, torch.cuda.synchronize)
    report(totals.max().item())


if __name__ == "__main__":
    main()
