"""Times the catalog's guarded add the usual ways, and prints Go benchmark lines.

Usage: timers.py N [N ...]. It needs PyTorch, Triton and CuPy.
"""

import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import cupy
import torch
from triton.testing import do_bench

BLOCK = 256
SOURCE = Path(__file__).parent.parent / "kernels/vector/add.cu"


def plain_events(launch: Callable[[], None]) -> float:
    """Milliseconds between two events, with no gate and the cache left as it is."""
    samples = []
    for _ in range(101):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        launch()
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop))
    return statistics.median(samples)


def report(kernel: cupy.RawKernel, n: int) -> None:
    a, b, c = (torch.rand(n, device="cuda") for _ in range(3))
    args = tuple(cupy.uint64(value) for value in (a.data_ptr(), b.data_ptr(), c.data_ptr(), n))

    def launch() -> None:
        kernel((-(-n // BLOCK),), (BLOCK,), args)

    times = {"doBench": do_bench(launch, return_mode="median"), "plainEvents": plain_events(launch)}
    if not torch.equal(c, a + b):
        sys.exit(f"the sum of {n} elements is wrong")
    for name, milliseconds in times.items():
        print(f"BenchmarkTimer/n={n}/variant={name} 1 {milliseconds * 1e6:.0f} ns/op")


def main() -> None:
    module = cupy.RawModule(code=SOURCE.read_text(), options=("-std=c++17",), name_expressions=["vectorAdd"])
    for n in sys.argv[1:]:
        report(module.get_function("vectorAdd"), int(n))


if __name__ == "__main__":
    main()
