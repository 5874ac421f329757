// Random data as a function of its index, so that the baselines, in C++ and Python, can make the same.

export function hash(index: number, seed: number): number {
  let x = index + Math.imul(seed, 0x9e3779b9);
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return (x ^ (x >>> 16)) >>> 0;
}

export function randomBytes(length: number, seed: number): Uint8Array {
  const words = new Uint32Array(Math.ceil(length / 4));
  for (let i = 0; i < words.length; i++) words[i] = hash(i, seed);
  return new Uint8Array(words.buffer, 0, length);
}

/** In [0, 1). */
export function randomFloats(length: number, seed: number): Float32Array {
  const floats = new Float32Array(length);
  for (let i = 0; i < length; i++) floats[i] = (hash(i, seed) >>> 8) / 2 ** 24;
  return floats;
}

const PROBES = 256;

/** The elements of an output that are checked. */
export function probesOf(length: number): number[] {
  return Array.from({ length: PROBES }, (_, probe) => hash(probe, 99) % length);
}
