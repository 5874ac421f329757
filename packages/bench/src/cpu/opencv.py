"""Times OpenCV on one workload. native.ts describes the exchange."""
import json
import struct
import sys
import time

import cv2
import numpy as np

work = json.loads(sys.argv[1])
cv2.setNumThreads(work["threads"])
kind = np.float32 if work["format"] == "r32float" else np.uint8
size = tuple(work["size"])
source = np.frombuffer(sys.stdin.buffer.read(), kind).reshape(*work["sourceSize"][::-1], work["channels"]).copy()
output = np.zeros((*size[::-1], work["channels"]), kind)
matrix = np.array(work["map"]).reshape(2, 3)
weights = np.array(work["weights"], np.float32)
border = cv2.BORDER_CONSTANT if work["border"] else cv2.BORDER_REPLICATE

run = {
    "upscale": lambda: cv2.resize(source, size, output, interpolation=cv2.INTER_LINEAR),
    "rotate": lambda: cv2.warpAffine(source, matrix, size, output, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, border),
    # All 25 taps, as the other contenders take them. A separable filter is a different algorithm.
    "blur": lambda: cv2.filter2D(source, -1, np.outer(weights, weights), output, borderType=border),
}[work["task"]]

run()
times = []
end = time.perf_counter() + work["repeat"]["milliseconds"] / 1000
while len(times) < work["repeat"]["times"] or time.perf_counter() < end:
    start = time.perf_counter()
    run()
    times.append(time.perf_counter() - start)
sys.stdout.buffer.write(struct.pack("<d", min(times) * 1000) + output.tobytes())
