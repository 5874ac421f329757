"""The operators on pictures through torch.compile, where they can be written so that it fuses them."""

import functools

import torch
import torch.nn.functional as F
from corpus_torch import compete, merge_exchanges, on, separably, shifted, square, to_bytes
from harness import DEVIATION, GREY, K1, K2, MEAN, TILT, TURN, WEIGHTS, bell
from with_torch import DEVICE, arange, interleaved, planes, random_bytes, random_floats


def blend(read, x, y):
    """Linearly, at indices inside the picture. Gathering bytes spares the floats that `grid_sample` would store first."""
    left, top = x.long(), y.long()
    rows = [torch.lerp(read(left, row), read(left + 1, row), (x - left)[..., None]) for row in (top, top + 1)]
    return torch.lerp(*rows, (y - top)[..., None])


def reader(image):
    return lambda x, y: image[y.clamp(0, image.shape[0] - 1), x.clamp(0, image.shape[1] - 1)].float()


def resize_up(width, height):
    def run(image):
        x, y = ((arange(2 * side) / 2 - 0.25).clamp(min=0) for side in (width, height))
        return to_bytes(blend(reader(image), x[None], y[:, None]))

    yield "gathered bytes", on(run, random_bytes(height, width, 3))


def block_mean(read, width, height, stride, offsets):
    x, y = arange(width)[None] * stride, arange(height)[:, None] * stride
    return sum(read(x + dx, y + dy) for dy in offsets for dx in offsets) / len(offsets) ** 2


def resize_area(width, height):
    source = random_bytes(height * 4, width * 4, 3)
    yield "gathered bytes", on(lambda image: to_bytes(block_mean(reader(image), width, height, 4, range(4))), source)


def resize_down(width, height):
    def interpolated(image):
        return interleaved(F.interpolate(planes(image), (height, width), mode="bilinear", antialias=True))

    def thirded(image, axis):
        side = image.shape[axis]
        taps = [(3 * arange(side // 3) + 1 + offset, 3 - abs(offset)) for offset in range(-2, 3)]
        weights = [(weight * ((at >= 0) & (at < side))).view(-1, *[1] * (2 - axis)) for at, weight in taps]
        values = [image.index_select(axis, at.clamp(0, side - 1)).float() for at, _ in taps]
        return sum(weight * value for weight, value in zip(weights, values)) / sum(weights)

    source = random_bytes(height * 3, width * 3, 3)
    yield "interpolate", on(interpolated, source)
    yield "gathered bytes", on(lambda image: to_bytes(thirded(thirded(image, 0), 1)), source)


def framed(image):
    bars = image.shape[1] - image.shape[0]
    return F.pad(image, (0, 0, 0, 0, bars // 2, bars - bars // 2), value=GREY)


def letterbox(width, height):
    source = random_bytes(height * 2, width * 2, 3)
    yield "gathered bytes", on(lambda image: to_bytes(framed(block_mean(reader(image), width, height, 2, range(2)))), source)


def warp(width, height, channels, matrix):
    def run(image):
        u, v = (arange(width)[None] + 0.5) / width, (arange(height)[:, None] + 0.5) / height
        x, y, w = (a * u + b * v + c for a, b, c in matrix)
        w = 1 if matrix is TURN else w
        return to_bytes(blend(reader(image), x / w * width - 0.5, y / w * height - 0.5))

    yield "gathered bytes", on(run, random_bytes(height, width, channels))


def through_lens(width, height, x, y):
    dx, dy = x - (width - 1) / 2, y - (height - 1) / 2
    r2 = (dx * dx + dy * dy) / width**2
    scale = 1 + r2 * (K1 + K2 * r2)
    return (width - 1) / 2 + dx * scale, (height - 1) / 2 + dy * scale


def remap(width, height):
    maps = through_lens(width, height, arange(width)[None], arange(height)[:, None])
    yield "gathered bytes", on(lambda image, x, y: to_bytes(blend(reader(image), x, y)), random_bytes(height, width, 3), *maps)


def undistort(width, height):
    def run(image):
        return to_bytes(blend(reader(image), *through_lens(width, height, arange(width)[None], arange(height)[:, None])))

    yield "gathered bytes", on(run, random_bytes(height, width, 3))


def over_neighbours(run, source, radius):
    """`run` takes a function from an offset to the picture shifted by it. Each of these ways is the faster for some filters."""

    def sliced(image):
        height, width = image.shape
        padded = F.pad(image[None], (radius,) * 4, mode="replicate")[0]
        return run(lambda dy, dx: padded[radius + dy : radius + dy + height, radius + dx : radius + dx + width])

    yield "padded slices", on(sliced, source)
    # Over a large window the other way is much slower, and takes long to compile.
    if radius < 4:
        yield "clamped indices", on(lambda image: run(functools.partial(shifted, image)), source)


def correlate(width, height, radius):
    def run(near):
        return sum(WEIGHTS[dy + radius][dx + radius] * near(dy, dx) for dy, dx in square(radius))

    yield from over_neighbours(run, random_floats(height, width), radius)


def weighing(source, weights):
    def run(image):
        blurred = separably(lambda taps: sum(weight * tap for weight, tap in zip(weights, taps)), image, len(weights) // 2)
        return blurred if image.is_floating_point() else to_bytes(blurred)

    yield "shifted sums", on(run, source)


def box(width, height, radius):
    side = 2 * radius + 1

    def summed(image):
        for axis in 1, 0:
            length = image.shape[axis]
            sums = image.index_select(axis, (arange(length + side) - radius - 1).clamp(0, length - 1)).cumsum(axis, dtype=torch.int32)
            image = sums.narrow(axis, side, length) - sums.narrow(axis, 0, length)
        return to_bytes(image / side**2)

    source = random_bytes(height, width, 3)
    yield from weighing(source, [1 / side] * side) if radius < 16 else [("running sums", on(summed, source))]


def dilate(source, radius):
    """Each round takes three texels, three times as far apart as the round before."""

    def run(image):
        reach = 0
        while reach < radius:
            step = min(2 * reach + 1, radius - reach)
            image = functools.reduce(torch.maximum, (shifted(image, dy * step, dx * step) for dy, dx in square(1)))
            reach += step
        return image

    def plainly(image):
        return separably(lambda taps: functools.reduce(torch.maximum, taps), image, radius)

    yield ("shifted maxima", on(plainly, source)) if radius < 4 else ("maxima at growing distances", on(run, source))


def disc(width, height, radius):
    inside = [(dy, dx) for dy, dx in square(radius) if dx * dx + dy * dy <= radius * radius]

    def run(near):
        return functools.reduce(torch.minimum, (near(dy, dx) for dy, dx in inside))

    yield from over_neighbours(run, random_bytes(height, width), radius)


def median(width, height, radius):
    offsets = square(radius)
    pairs = list(merge_exchanges(len(offsets)))

    def run(near):
        values = [near(dy, dx) for dy, dx in offsets]
        for i, j in pairs:
            values[i], values[j] = torch.minimum(values[i], values[j]), torch.maximum(values[i], values[j])
        return values[len(values) // 2]

    yield from over_neighbours(run, random_bytes(height, width), radius)


def bilateral(width, height, radius):
    inside = [(dy, dx) for dy, dx in square(radius) if dx * dx + dy * dy <= radius * radius]

    def run(near):
        centre, weighted, weights = near(0, 0).float(), 0, 0
        for dy, dx in inside:
            value = near(dy, dx).float()
            weight = torch.exp((value - centre) ** 2 * (-0.5 / 51**2) - (dx * dx + dy * dy) / 2)
            weighted, weights = weighted + weight * value, weights + weight
        return to_bytes(weighted / weights)

    yield from over_neighbours(run, random_bytes(height, width), radius)


def sobel(width, height):
    # With `torch.stack` of these, PyTorch 2.11 fails to compile for CUDA.
    def run(near):
        across = sum(dx * (2 - abs(dy)) * near(dy, dx) for dy, dx in square(1) if dx)
        down = sum(dy * (2 - abs(dx)) * near(dy, dx) for dy, dx in square(1) if dy)
        return torch.where(arange(2)[:, None, None] == 0, across, down)

    yield from over_neighbours(run, random_floats(height, width), 1)


BY_CB, BY_CR, MEANS, DEVIATIONS = (
    torch.tensor(values, device=DEVICE) for values in ([0, -0.391762, 2.017232], [1.596027, -0.812968, 0], MEAN, DEVIATION)
)


def frame(width, height):
    return random_bytes(height, width, 1) | 16, random_bytes(height // 2, width // 2, 2, seed=2)


def decoder(luma, chroma):
    def read(x, y):
        cb, cr = (reader(chroma)(x // 2, y // 2) - 128).split(1, -1)
        return ((reader(luma)(x, y) - 16) * (255 / 219) + cb * BY_CB + cr * BY_CR).clamp(0, 255)

    return read


def from_yuv(width, height):
    yield "gathered bytes", on(lambda *both: to_bytes(decoder(*both)(arange(width)[None], arange(height)[:, None])), *frame(width, height))


def standardized(image, dtype):
    return ((image / 255 - MEANS) / DEVIATIONS).permute(2, 0, 1).to(dtype).contiguous()


def standardize(width, height):
    yield "compiled", on(lambda image: standardized(image, torch.float32), random_bytes(height, width, 3))


def camera(width, height, is_area):
    def straightener(both):
        return lambda x, y: blend(decoder(*both), *through_lens(6 * width, 6 * height, x, y))

    def linear(*both):
        return standardized(framed(block_mean(straightener(both), width, height, 6, (2, 3))), torch.half)

    def area(*both):
        straight = straightener(both)(arange(6 * width)[None], arange(6 * height)[:, None])
        return standardized(framed(straight.view(height, 6, width, 6, 3).mean((1, 3))), torch.half)

    yield "written as one gather", on(area if is_area else linear, *frame(6 * width, 6 * height))


compete(
    {
        "resize-up": resize_up,
        "resize-area": resize_area,
        "resize-down": resize_down,
        "letterbox": letterbox,
        "warp-affine": lambda *size: warp(*size, 4, TURN),
        "warp-perspective": lambda *size: warp(*size, 3, TILT),
        "remap": remap,
        "undistort": undistort,
        "correlate-5": correlate,
        "gaussian-13": lambda width, height, radius: weighing(random_bytes(height, width, 3), bell(radius, radius / 3)),
        "gaussian-49": lambda width, height, radius: weighing(random_floats(height, width), bell(radius, radius / 3)),
        **dict.fromkeys(["box-9", "box-31", "box-101"], box),
        "dilate-5": lambda width, height, radius: dilate(random_bytes(height, width), radius),
        **dict.fromkeys(["dilate-31", "dilate-101"], lambda width, height, radius: dilate(random_floats(height, width), radius)),
        "disc-15": disc,
        **dict.fromkeys(["median-3", "median-5"], median),
        "bilateral-7": bilateral,
        "sobel-3": sobel,
        "from-yuv": lambda width, height: from_yuv(2 * width, 2 * height),
        "standardize": standardize,
        "camera": lambda *size: camera(*size, False),
        "camera-area": lambda *size: camera(*size, True),
    }
)
