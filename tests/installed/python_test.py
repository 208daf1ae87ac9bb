"""Calls the packages of smooth, reduce and transport.toml: python_test.py numpy|cupy|torch|jax..."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gtune_reduce
import gtune_smooth
import gtune_transport
import numpy
from gtune_reduce import reduce
from gtune_smooth import smooth
from gtune_transport import transport
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = numpy.random.default_rng(1)
DELAY_CYCLES = 500_000_000


@dataclass
class Framework:
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    #: Keeps the current stream busy, so that work on another stream would overtake it.
    delay: Callable[[], Any] = lambda: None


@contextlib.contextmanager
def framework_named(name: str) -> Iterator[Framework]:
    """CuPy and PyTorch get a stream that does not wait for the default one."""
    if name == "cupy":
        import cupy

        source = 'extern "C" __global__ void spin(long long n) { n += clock64(); while (clock64() < n) {} }'
        spin = cupy.RawKernel(source, "spin")
        with cupy.cuda.Stream(non_blocking=True):
            yield Framework(
                cupy.asarray, cupy.asnumpy, lambda: spin((1,), (1,), (numpy.int64(DELAY_CYCLES),))
            )
    elif name == "torch":
        import torch

        if not torch.cuda.is_available():
            yield Framework(torch.tensor, lambda x: x.numpy())
            return
        with torch.cuda.stream(torch.cuda.Stream()):
            yield Framework(
                lambda x: torch.tensor(x, device="cuda"),
                lambda x: x.cpu().numpy(),
                lambda: torch.cuda._sleep(DELAY_CYCLES),
            )
    elif name == "jax":
        import jax

        jax.config.update("jax_enable_x64", True)
        yield Framework(jax.numpy.asarray, numpy.asarray)
    else:
        yield Framework(numpy.array, numpy.asarray)


def smoothed(image: Any, rounds: int) -> Any:
    for _ in range(rounds):
        image = (image + sum(numpy.roll(image, step, axis) for step in (-1, 1) for axis in (-1, -2))) / 5
    return image


def transported(density: Any, flow: Any, is_solid: Any, steps: int) -> tuple[Any, Any]:
    padded = numpy.pad(density, 1, mode="edge")
    neighbors = [numpy.roll(padded, step, axis)[1:-1, 1:-1, 1:-1] for axis in (2, 1, 0) for step in (1, -1)]
    change = sum(neighbors) - 6 * density + flow * (neighbors[0] - density)
    return numpy.where(is_solid, density, density + change / steps), flow * density


def refuses(error: type[Exception], cause: str, call: Callable[[], Any]) -> None:
    try:
        call()
    except error as raised:
        assert cause in str(raised), raised
    else:
        raise AssertionError(f"accepted: {cause}")


def check_families(framework: Framework) -> None:
    up, down = framework.upload, framework.download
    frames = RANDOM.random((2, 3, 37, 53), numpy.float32)
    given = up(frames)
    out = smooth(given, rounds=3)
    assert type(out) is type(given) and out.dtype == given.dtype
    assert_allclose(down(out), smoothed(frames, 3), atol=1e-6)
    assert_array_equal(down(given), frames)
    assert_allclose(down(smooth(given[0, 1].T)), smoothed(frames[0, 1].T, 10), atol=1e-6)
    assert_allclose(down(smooth(given[0, 0, 1], rounds=1)), smoothed(frames[0, 0, 1:2], 1)[0], atol=1e-6)
    assert_array_equal(down(smooth(up(numpy.full((3, 3), 100, "u1")), rounds=1, arithmetic="matlab")), 51)

    assert_array_equal(down(reduce(given, op="max")), frames.max(axis=(2, 3)))
    total = down(reduce(up(numpy.full((300, 200), 255, "u1")), deterministic=True))
    assert (total.shape, total.dtype, total) == ((), numpy.uint64, 300 * 200 * 255)

    # The first turn makes the plans and fills the memory pools, which may wait for the GPU.
    for factor in (2, 3, 4):
        framework.delay()
        out = smooth(given * factor, rounds=3) + 1
        assert_allclose(down(out), smoothed(frames * factor, 3) + 1, atol=1e-5)

    refuses(TypeError, "int32", lambda: smooth(up(numpy.ones((4, 4), "i4"))))
    refuses(ValueError, "empty", lambda: smooth(given[:0]))
    refuses(ValueError, "rounds must be from 0", lambda: smooth(given, rounds=-1))
    refuses(ValueError, "integer", lambda: smooth(given, rounds=1.5))
    refuses(ValueError, "'sum' 'min' 'max'", lambda: reduce(given, op="mean"))


def check_spec(framework: Framework, has_gpu: bool) -> None:
    up, down = framework.upload, framework.download
    for dtype, shape in (("f4", (5, 37, 53)), ("f8", (16, 8, 64))):
        inputs = [RANDOM.random(shape).astype(dtype) for _ in range(2)] + [RANDOM.integers(0, 2, shape, "u1")]
        density, flow, is_solid = map(up, inputs)
        if not has_gpu:
            refuses(RuntimeError, "no CPU version", lambda: transport(density, flow, is_solid))
            continue
        for factor in (1, 2, 3):
            framework.delay()
            results = transport(density * factor, flow, is_solid, steps=10)
            for result, expected in zip(results, transported(inputs[0] * factor, inputs[1], inputs[2], 10)):
                assert type(result) is type(density) and result.dtype == density.dtype
                assert_allclose(down(result), expected, atol=1e-5)
        # With the odd size, neither a batch's second item nor this slice is aligned.
        batch = transport(*(up(numpy.stack([array * 0, array])) for array in inputs))
        assert_allclose(down(batch[0])[1], transported(inputs[0], inputs[1], inputs[2], 8)[0], atol=1e-5)
        part = transport(density[1:], flow[1:], is_solid[1:])
        assert_allclose(down(part[1]), (inputs[0] * inputs[1])[1:], atol=1e-6)
    refuses(ValueError, "flow must have 64x8x16", lambda: transport(density, flow[1:], is_solid))
    refuses(TypeError, "is_solid must be uint8", lambda: transport(density, flow, flow))


def check_chain(framework: Framework) -> None:
    """relax.toml has a struct, a constant, a variable, swaps and an in-out buffer."""
    from gtune_relax import relax

    start = numpy.arange(15, dtype="f4").reshape(3, 5)
    given = framework.upload(start)
    for weight in (2, 3, 2):
        state, counts = relax(given, weights=[weight, 1], passes=3, mode="negated")
        expected = start
        for step in range(3):
            expected = -(weight * expected + 1.5 + step)
        assert_array_equal(framework.download(state), expected)
        assert_array_equal(framework.download(counts), [3, 11, 0])
    assert_array_equal(framework.download(given), start)


def check_numpy_layouts() -> None:
    image = RANDOM.random((9, 7))
    expected = smooth(image)
    assert_array_equal(smooth(image.astype(">f8")), expected)
    assert_array_equal(smooth(numpy.frombuffer(b"." + image.tobytes(), offset=1).reshape(9, 7)), expected)
    refuses(TypeError, "got list", lambda: smooth([[1.0]]))
    refuses(TypeError, "rounds must be", lambda: smooth(image, rounds=object()))


def main() -> None:
    check_numpy_layouts()
    has_gpu = "CPU" not in gtune_smooth.describe()
    assert has_gpu or "cupy" not in sys.argv, gtune_smooth.describe()
    for name in sys.argv[1:]:
        with framework_named(name) as framework:
            check_families(framework)
            check_spec(framework, has_gpu)
            if has_gpu:
                check_chain(framework)
        print(
            f"{name} passes, on:",
            *(package.describe() for package in (gtune_smooth, gtune_reduce, gtune_transport)),
            sep="\n  ",
        )


if __name__ == "__main__":
    main()
