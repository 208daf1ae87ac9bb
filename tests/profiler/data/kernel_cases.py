"""The PyTorch kernels whose counters kernel_counters.json holds."""

import torch
from torch.nn import functional

torch.manual_seed(0)
a = torch.randn(8192, 8192, device="cuda")
b = torch.randn(8192, 8192, device="cuda")
half = a.half()
heads = half.view(-1)[: 8 * 16 * 2048 * 128].view(8, 16, 2048, 128)
for _ in range(3):
    torch.add(a, b)
    functional.gelu(half)
    a.sum()
    a.sum(0)
    a.softmax(1)
    functional.layer_norm(a, (8192,))
    a.t().contiguous()
    a.cumsum(1)
    torch.mm(half, half)
    torch.mm(half[:, :256], half[:256])
    functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True)
    torch.cat([a, b])
    a.view(-1)[: 1 << 24].sort()

a = torch.randn(4096, 8192, device="cuda")
images = a.view(32, 64, 128, 128)
filters = a.view(-1)[: 64 * 64 * 9].view(64, 64, 3, 3)
rows = torch.randint(0, 4096, (8192,), device="cuda")
for _ in range(3):
    functional.conv2d(images, filters, padding=1)
    functional.max_pool2d(images, 2)
    functional.embedding(rows, a)
    torch.mul(a, a[0])
    a.argmax(1)
    torch.mm(a[:2048, :2048], a[:2048, :2048])
    functional.interpolate(images[:8], scale_factor=2, mode="bilinear")
    functional.batch_norm(images, None, None, training=True)
    a.half()
torch.cuda.synchronize()
