// A matrix product in tiles: each workgroup shares a square of both factors.
import { barrier, f32, kernel, shared } from "@texelate/dsl";
import type { Data, Device, DeviceArray, IVec3, Thread } from "@texelate/dsl";

const TILE = 16;

const product = kernel(
  (thread: Thread, a: DeviceArray<f32>, b: DeviceArray<f32>, c: DeviceArray<f32>, shape: IVec3) => {
    const { x: rows, y: inner, z: columns } = shape;
    const { x: column, y: row } = thread.id;
    const { x, y } = thread.local;
    const left = shared(f32, TILE * TILE);
    const right = shared(f32, TILE * TILE);
    let sum = 0.0;
    for (let start = 0; start < inner; start += TILE) {
      left[y * TILE + x] = start + x < inner ? a[row * inner + start + x] : 0;
      right[y * TILE + x] = start + y < inner ? b[(start + y) * columns + column] : 0;
      barrier();
      for (let k = 0; k < TILE; k++) sum += left[y * TILE + k] * right[k * TILE + x];
      barrier();
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
  },
  { workgroup: [TILE, TILE] },
);

/** Matrices lie row by row. `inner` counts the columns of `a`, and the rows of `b`. */
export function multiply(device: Device, a: Float32Array, b: Float32Array, inner: number): Promise<Data> {
  const [rows, columns] = [a.length / inner, b.length / inner];
  using left = device.array(f32, a);
  using right = device.array(f32, b);
  using result = device.array(f32, rows * columns);
  device.run([columns, rows], product(left, right, result, [rows, inner, columns]));
  return result.read();
}

export default async function run(device: Device): Promise<string> {
  const side = 256;
  const matrix = Float32Array.from({ length: side * side }, (_, i) => i % 7);
  const square = await multiply(device, matrix, matrix, side);
  return `The square of a ${side}×${side} matrix begins ${square.slice(0, 4).join(", ")}.`;
}
