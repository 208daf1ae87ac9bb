"""Marks likely lesions in photographs of the retina with a dilated convolutional network.
Slow: TF32 is switched off for cuDNN, so the convolutions run without tensor cores.
Fixed: The convolutions may use TF32."""
# Cause: no-tensor-cores

import torch
import torch.nn.functional as F
from steps import report, time_steps, wants_fixed

DEVICE = "cuda"
EYES = 16
SIDE = 256
CHANNELS = 320
DILATIONS = (1, 2, 4, 2)


def filters(outputs: int, inputs: int, size: int) -> torch.Tensor:
    scale = (2 / (inputs * size * size)) ** 0.5
    return scale * torch.randn(outputs, inputs, size, size, device=DEVICE)


def even_out_lighting(photos: torch.Tensor) -> torch.Tensor:
    spread, mean = torch.std_mean(photos, dim=(2, 3), keepdim=True)
    return (photos - mean) / spread


class LesionNet:
    def __init__(self) -> None:
        self.stem = filters(CHANNELS, 3, 4)
        self.context = [filters(CHANNELS, CHANNELS, 3) for _ in DILATIONS]
        self.head = filters(4, CHANNELS, 1)

    def __call__(self, photos: torch.Tensor) -> torch.Tensor:
        maps = F.conv2d(photos, self.stem, stride=4).relu_()
        for weight, dilation in zip(self.context, DILATIONS, strict=True):
            maps = F.conv2d(maps, weight, padding=dilation, dilation=dilation).relu_()  # Culprit.
        logits = F.conv2d(maps, self.head)
        return F.interpolate(logits, scale_factor=4, mode="bilinear").sigmoid()


@torch.inference_mode()
def main() -> None:
    torch.backends.cudnn.allow_tf32 = wants_fixed()  # Culprit.
    torch.manual_seed(2)
    network = LesionNet()
    photos = torch.rand(EYES, 3, SIDE, SIDE, device=DEVICE)
    burden = torch.zeros(EYES, 4, device=DEVICE)

    def step() -> None:
        lesions = network(even_out_lighting(photos))  # Culprit.
        burden.add_(lesions.mean(dim=(2, 3)))

    time_steps(16, step, torch.cuda.synchronize)
    report(burden.sum())


if __name__ == "__main__":
    main()
