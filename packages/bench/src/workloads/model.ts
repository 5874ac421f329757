// Sampling in float64, written apart from the sampling library, to check outputs against.

export type Size = readonly [width: number, height: number];

/** One channel of an image. */
export interface Plane {
  readonly size: Size;
  at(x: number, y: number): number;
}

export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);
export const area = ([width, height]: Size): number => width * height;
export const shrunk = ([width, height]: Size, by: number): Size => [Math.ceil(width / by), Math.ceil(height / by)];

/** Clamped at its edges. */
export function planeOf(data: ArrayLike<number>, size: Size, channels: number, first: number): Plane {
  const [width, height] = size;
  return { size, at: (x, y) => data[(clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)) * channels + first] };
}

/** Between the two items around a position, where item i has its centre at i + 0.5. */
export function linear(position: number, item: (index: number) => number): number {
  const low = Math.floor(position - 0.5);
  const weight = position - 0.5 - low;
  return item(low) * (1 - weight) + item(low + 1) * weight;
}

export function bilinear({ size, at }: Plane, u: number, v: number): number {
  return linear(v * size[1], (y) => linear(u * size[0], (x) => at(x, y)));
}

export interface Place {
  readonly x: number;
  readonly y: number;
  readonly u: number;
  readonly v: number;
  readonly channel: number;
}

/** Where an element of an interleaved image lies. */
export function placeOf(index: number, [width, height]: Size, channels: number): Place {
  const texel = Math.floor(index / channels);
  const [x, y] = [texel % width, Math.floor(texel / width)];
  return { x, y, u: (x + 0.5) / width, v: (y + 0.5) / height, channel: index % channels };
}

export const isNearEdge = (...coordinates: number[]): boolean => coordinates.some((at) => Math.abs(at - 0.5) > 0.498);
