import type { Releasable } from "@texelate/dsl/backend";
import type { Context } from "../addon.js";
import type { Compiler } from "../compile/compiler.js";
import type { CU_DEVICE_ATTRIBUTE } from "../constants.js";
import type { Timeline } from "./timeline.js";
import type { Transfers } from "./transfers.js";

export interface Card {
  readonly ordinal: number;
  readonly name: string;
  readonly compiler: Compiler;
  attribute(name: keyof typeof CU_DEVICE_ATTRIBUTE): number;
}

/** What the parts of one open device share. */
export interface Gpu extends Card {
  readonly context: Context;
  readonly timeline: Timeline;
  readonly transfers: Transfers;
  /** Our live buffers by address, so that a wrap of one is known to be the same resource. */
  readonly buffers: Map<number, Releasable>;
}
