// The geometry of cube maps.
type Vector = readonly number[];

/** For +X −X +Y −Y +Z −Z: the outward normal, and the directions in which a face's x and y grow. */
// prettier-ignore
const FACES = [
  { normal: [1, 0, 0], right: [0, 0, -1], down: [0, -1, 0] },
  { normal: [-1, 0, 0], right: [0, 0, 1], down: [0, -1, 0] },
  { normal: [0, 1, 0], right: [1, 0, 0], down: [0, 0, 1] },
  { normal: [0, -1, 0], right: [1, 0, 0], down: [0, 0, -1] },
  { normal: [0, 0, 1], right: [1, 0, 0], down: [0, -1, 0] },
  { normal: [0, 0, -1], right: [-1, 0, 0], down: [0, -1, 0] },
];

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export function faceOf(direction: Vector): number {
  const facing = FACES.map(({ normal }) => dot(normal, direction));
  return facing.indexOf(Math.max(...facing));
}

/** Where a direction meets the plane of a face, from 0 to 1 across the face. */
export function project(direction: Vector, face: number): number[] {
  const { normal, right, down } = FACES[face];
  return [right, down].map((axis) => 0.5 + (0.5 * dot(axis, direction)) / dot(normal, direction));
}

/** The direction of a point on a face. */
export function unproject([u, v]: Vector, face: number, height = 1): number[] {
  const { normal, right, down } = FACES[face];
  return normal.map((n, i) => n * height + right[i] * (2 * u - 1) + down[i] * (2 * v - 1));
}

/** How fast the projection moves as the direction changes, by a central difference. */
export function projectGradient(direction: Vector, change: Vector): number[] {
  const step = 1e-6;
  const [before, after] = [-step, step].map((t) => direction.map((d, i) => d + t * change[i]));
  const [from, to] = [before, after].map((moved) => project(moved, faceOf(direction)));
  return to.map((x, i) => (x - from[i]) / (2 * step));
}

/** The texel, as [x, y, face], that lies just over one edge of a face: fold its centre down round that edge. */
export function overEdge(texel: Vector, face: number, size: number): number[] {
  const onEdge = texel.map((i) => Math.min(Math.max((i + 0.5) / size, 0), 1));
  const folded = unproject(onEdge, face, 1 - 1 / size);
  const neighbour = faceOf(folded);
  return [...project(folded, neighbour).map((u) => Math.floor(u * size)), neighbour];
}
