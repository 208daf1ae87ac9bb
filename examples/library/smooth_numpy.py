"""Calls the exported library on NumPy arrays: smooth_numpy.py path/to/libgtune_smooth.so"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy

PIXELS = ["uint8", "float16", "float32", "float64"]


class Images(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("width", "height", "pixel", "batch", "device")]


class Smoother:
    """A plan for arrays of shape (frames, height, width). Use it in a `with` statement."""

    def __init__(self, library: str, shape: tuple[int, ...], pixel: str, rounds: int) -> None:
        self._calls = ctypes.CDLL(library)
        self._calls.gtune_smooth_last_error.restype = ctypes.c_char_p
        self._calls.gtune_smooth_describe.restype = ctypes.c_char_p
        self._plan = ctypes.c_void_p()
        self._shape, self._pixel = shape, pixel
        frames, height, width = shape
        images = Images(width, height, PIXELS.index(pixel), frames)
        self._check(
            self._calls.gtune_smooth_create(ctypes.byref(self._plan), ctypes.byref(images), rounds, 0)
        )

    def __enter__(self) -> "Smoother":
        return self

    def __exit__(self, *_: object) -> None:
        self._calls.gtune_smooth_destroy(self._plan)

    def __str__(self) -> str:
        return str(self._calls.gtune_smooth_describe(self._plan).decode())

    def run(self, frames: numpy.ndarray) -> numpy.ndarray:
        if (frames.shape, frames.dtype) != (self._shape, self._pixel):
            raise ValueError(f"this plan is for {self._pixel} of shape {self._shape}")
        frames = numpy.ascontiguousarray(frames)
        out = numpy.empty_like(frames)
        count = ctypes.c_longlong(len(frames))
        self._check(self._calls.gtune_smooth_run(self._plan, frames.ctypes, out.ctypes, count))
        return out

    def run_device(self, source: int, target: int, stream: int) -> None:
        """Takes the addresses of contiguous arrays on the GPU, and does not wait."""
        self._check(
            self._calls.gtune_smooth_run_device(self._plan, *map(ctypes.c_void_p, (source, target, stream)))
        )

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self._calls.gtune_smooth_last_error().decode())


def formula(frames: Any, rounds: int, roll: Callable[[Any, int, int], Any]) -> Any:
    for _ in range(rounds):
        frames = (frames + sum(roll(frames, step, axis) for step in (1, -1) for axis in (1, 2))) / 5
    return frames


def main() -> None:
    frames = numpy.random.default_rng(1).random((2, 1080, 1920), numpy.float32)
    with Smoother(sys.argv[1], frames.shape, "float32", rounds=10) as smoother:
        numpy.testing.assert_allclose(smoother.run(frames), formula(frames, 10, numpy.roll), atol=2e-6)
        print(f"NumPy agrees with {smoother}.")


if __name__ == "__main__":
    main()
