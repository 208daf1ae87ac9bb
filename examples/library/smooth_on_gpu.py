"""Calls the exported library on arrays that are on the GPU: smooth_on_gpu.py LIBRARY cupy|torch"""

import sys

from smooth_numpy import Smoother, formula

SHAPE = (2, 1080, 1920)


def error_with_cupy(smoother: Smoother) -> float:
    import cupy

    frames = cupy.random.random(SHAPE, cupy.float32)
    out = cupy.empty_like(frames)
    smoother.run_device(frames.data.ptr, out.data.ptr, cupy.cuda.get_current_stream().ptr)
    return float(abs(out - formula(frames, 10, cupy.roll)).max())


def error_with_torch(smoother: Smoother) -> float:
    import torch

    frames = torch.rand(SHAPE, device="cuda")
    out = torch.empty_like(frames)
    smoother.run_device(frames.data_ptr(), out.data_ptr(), torch.cuda.current_stream().cuda_stream)
    return float(abs(out - formula(frames, 10, torch.roll)).max())


def main() -> None:
    library, framework = sys.argv[1:]
    with Smoother(library, SHAPE, "float32", rounds=10) as smoother:
        error = {"cupy": error_with_cupy, "torch": error_with_torch}[framework](smoother)
        print(f"{framework} differs by {error:.1e} from {smoother}.")
    sys.exit(0 if error < 2e-6 else 1)


if __name__ == "__main__":
    main()
