"""Kernels and copies for both profilers. With a file's name, it writes PyTorch's own trace there."""

import sys

import torch

on_host = torch.rand(4096, 4096).pin_memory()
wide = torch.rand(1 << 26, device="cuda")


def work() -> None:
    for _ in range(20):
        matrix = on_host.to("cuda")
        product = matrix @ matrix
        wide.sin().view(-1, 8192).softmax(1)
        product[:1024].cpu()
    torch.cuda.synchronize()


if len(sys.argv) > 1:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        work()
    profiler.export_chrome_trace(sys.argv[1])
else:
    work()
