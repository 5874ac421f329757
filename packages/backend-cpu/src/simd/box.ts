// What the entry functions have in common.
import type { Triple } from "@texelate/dsl/backend";
import { createCode, type Code } from "../wasm/code.js";
import { Place, type Local } from "../wasm/steps.js";

interface Box {
  readonly code: Code;
  readonly table: Local;
  readonly scratch: Local;
  /** The start and the end on each axis. */
  readonly bounds: Triple<readonly [Local, Local]>;
  readonly params: readonly Local[];
}

/** Every entry takes the launch's table, the thread's scratch memory, and a `RunBox`'s six numbers. */
export function beginBox(): Box {
  const code = createCode();
  const params = Array.from({ length: 8 }, () => code.local("i32", Place.tile));
  const [table, scratch, x0, x1, y0, y1, z0, z1] = params;
  return {
    code,
    table,
    scratch,
    params,
    bounds: [
      [x0, x1],
      [y0, y1],
      [z0, z1],
    ],
  };
}
