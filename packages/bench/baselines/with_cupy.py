"""The workloads that CuPy has functions for, and its cost of queueing a kernel."""

import math
import sys
import time

import cupy as cp
from cupyx.scipy import ndimage
from harness import COS, GAUSSIAN, SIN, emit, hashed, main


def random_bytes(*shape):
    return hashed(cp.arange(math.prod(shape) // 4, dtype=cp.uint64), 1).astype(cp.uint32).view(cp.uint8).reshape(shape)


def random_floats(*shape, seed=1):
    return ((hashed(cp.arange(math.prod(shape), dtype=cp.uint64), seed) >> 8).astype(cp.float32) / 2**24).reshape(shape)


def by_channel(function, source, out):
    for channel in range(source.shape[2]):
        function(source[:, :, channel], out[:, :, channel])
    return out


def upscale():
    source, out = random_bytes(2160, 3840, 3), cp.empty((4320, 7680, 3), cp.uint8)

    def zoom(plane, output):
        ndimage.zoom(plane, 2, output, order=1, mode="nearest", grid_mode=True)

    yield "zoom", lambda: by_channel(zoom, source, out)


def rotate(source):
    centre, out = 8191 / 2, cp.empty_like(source)
    matrix = cp.array([[COS, SIN, centre * (1 - COS - SIN)], [-SIN, COS, centre * (1 + SIN - COS)]])

    def transform(plane, output):
        ndimage.affine_transform(plane, matrix, output=output, order=1, mode="nearest")

    yield "affine_transform", lambda: by_channel(transform, source, out)
    if source.dtype == cp.float32:
        plane, single = source[:, :, 0], matrix.astype(cp.float32)
        square = cp.vstack([single, cp.array([[0, 0, 1]], cp.float32)])
        yield "affine_transform by texture", lambda: ndimage.affine_transform(plane, square, order=1, mode="nearest", texture_memory=True)


def gaussian():
    source, weights = random_bytes(8192, 8192, 4), cp.array(GAUSSIAN, cp.float32)
    rows, out = cp.empty_like(source), cp.empty_like(source)

    def run():
        ndimage.correlate1d(source, weights, 1, rows, "nearest")
        ndimage.correlate1d(rows, weights, 0, out, "nearest")
        return out

    yield "correlate1d twice", run


def saxpy():
    x, y = random_floats(2**27), random_floats(2**27, seed=2)
    add = cp.ElementwiseKernel("float32 a, float32 x", "float32 y", "y += a * x", "saxpy")
    yield "ElementwiseKernel", lambda: add(cp.float32(0.75), x, y)


def total():
    yield "sum", random_floats(2**28).sum


def time_runs(run, runs):
    start, end = cp.cuda.Event(), cp.cuda.Event()
    start.record()
    for _ in range(runs):
        run()
    end.record()
    end.synchronize()
    return cp.cuda.get_elapsed_time(start, end)


def queueing_microseconds():
    kernel = cp.RawKernel('extern "C" __global__ void set(float* out, float value) { out[0] = value; }', "set")
    out, value, times = cp.zeros(1, cp.float32), cp.float32(1), []
    for _ in range(21):
        cp.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        for _ in range(500):
            kernel((1,), (1,), (out, value))
        times.append((time.perf_counter() - start) / 500 * 1e6)
    return sorted(times)[10]


WORKLOADS = {
    "upscale": upscale,
    "rotate-rgba8": lambda: rotate(random_bytes(8192, 8192, 4)),
    "rotate-r32f": lambda: rotate(random_floats(8192, 8192, 1)),
    "gaussian": gaussian,
    "saxpy": saxpy,
    "sum": total,
}

if __name__ == "__main__":
    main("CuPy", WORKLOADS, time_runs)
    if "saxpy" in sys.argv:
        emit(figure="cupyQueueing", value=queueing_microseconds())
