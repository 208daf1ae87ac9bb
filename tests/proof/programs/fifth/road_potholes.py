"""Marks potholes and cracks in pictures of a road with a dilated convolutional network.
Slow: TF32 is switched off for the convolutions, so they run without tensor cores.
Fixed: The convolutions may use TF32."""
# Cause: no-tensor-cores

import torch
from steps import report, time_steps, wants_fixed
from torch import nn

PICTURES = 8
SIZE = 512
CHANNELS = 256
CLASSES = 4


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, CHANNELS, 8, stride=8)
        self.context = nn.ModuleList(
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=rate, dilation=rate, bias=False)
            for rate in (2, 2, 4, 4, 8, 8)
        )
        self.head = nn.Conv2d(CHANNELS, CLASSES, 1)

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        x = self.stem(pictures).relu_()
        for convolution in self.context:
            x = x + convolution(x).relu_()  # Culprit.
        return self.head(x)


def damaged_share(logits: torch.Tensor) -> torch.Tensor:
    intact = logits.softmax(dim=1)[:, 0]
    return 1 - intact.mean(dim=(1, 2))


@torch.inference_mode()
def main() -> None:
    torch.backends.cudnn.allow_tf32 = wants_fixed()  # Culprit.
    torch.manual_seed(23)
    model = Segmenter().to("cuda", memory_format=torch.channels_last).eval()
    pictures = torch.rand(PICTURES, 3, SIZE, SIZE, device="cuda").to(memory_format=torch.channels_last)
    damage = torch.zeros(PICTURES, device="cuda")

    def step() -> None:
        logits = model((pictures - 0.45) / 0.22)  # Culprit.
        damage.add_(damaged_share(logits))

    time_steps(25, step, torch.cuda.synchronize)
    report(damage.sum())


if __name__ == "__main__":
    main()
