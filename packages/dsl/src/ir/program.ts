// A checked kernel, and how the runtime fills in its uniforms, buffers and textures.
import type { Diagnostic, Span } from "../base/errors.js";
import type { TextureShape } from "../base/textures/shape.js";
import type { ValueType } from "../base/value-types.js";
import type { Definition } from "../base/definitions.js";
import type { Axis, Body, Numeric, Scalar, Triple } from "./nodes.js";

interface Sharing {
  /** The earlier slot that is a view of the same buffer. They have one binding, which WebGPU demands. */
  readonly shares?: number;
}

/** All that a compiled kernel may know of one argument. */
export type ArgumentShape =
  | { readonly kind: "value"; readonly type: ValueType }
  | ({
      readonly kind: "array";
      readonly element: ValueType;
      /** Bytes from one element to the next, where they are padded. */
      readonly stride?: number;
      /** For a tensor, or an array with an offset: see `VIEW_WORDS`. A `dense` one's last axis has no gaps. */
      readonly view?: { readonly rank: number; readonly dense: boolean };
    } & Sharing)
  | ({
      readonly kind: "texture";
      readonly texture: TextureShape;
      /** It is the target too, so each invocation may load its own texel and no other. */
      readonly inPlace?: boolean;
    } & Sharing)
  /** A fused `asTexture`. Its extent is its own slot's; `args` are the slots of its producer's arguments. */
  | {
      readonly kind: "virtual";
      readonly texture: TextureShape;
      readonly producer: Definition;
      readonly args: readonly number[];
      /** It has a texel for each of the target's. */
      readonly covers?: true;
    };

/** A kernel specialised for its arguments. A slot is an index into `slots`. */
export interface Signature {
  readonly definition: Definition;
  readonly slots: readonly ArgumentShape[];
  /** The slot of each argument after the first parameter. Trailing ones with defaults may be missing. */
  readonly args: readonly number[];
  /** The slot of a texel kernel's target. */
  readonly target?: number;
  readonly checked: boolean;
}

/** In the order that a list's extent table holds them. `layers` is 6 for a cube. */
export const EXTENT_FIELDS = ["width", "height", "depth", "layers", "levels"] as const;
export type ExtentField = (typeof EXTENT_FIELDS)[number];

/** Where a view lies, as the `word` of "value" uniforms. Offsets and strides count the words of its memory. */
export const VIEW_WORDS = {
  offset: 1,
  size: (axis: number): number => 2 + 2 * axis,
  stride: (axis: number): number => 3 + 2 * axis,
  /** The first of a texture's `PLACE_FIELDS`. */
  place: 2 * EXTENT_FIELDS.length,
} as const;

export type UniformSource =
  /** Scalar number `word` of a value, in the order of `scalarsOf`. A bool is a u32. */
  | { readonly kind: "value"; readonly slot: number; readonly word: number }
  /** Of an array in elements, or of a list. */
  | { readonly kind: "length"; readonly slot: number }
  | { readonly kind: "extent"; readonly slot: number; readonly field: ExtentField }
  /** The f32 nearest to 1 / that extent, so that `uv` is the same on every back end and needs no division. */
  | { readonly kind: "inverseExtent"; readonly slot: number; readonly field: ExtentField }
  /** The thread count, or the target's width, height and slices. */
  | { readonly kind: "count"; readonly axis: Axis }
  /** The first workgroup of this launch, where a grid is too large for one. */
  | { readonly kind: "groupBase"; readonly axis: Axis };

export interface Uniform {
  readonly name: string;
  readonly type: Numeric;
  readonly source: UniformSource;
}

export type BufferSource =
  | { readonly kind: "array"; readonly slot: number }
  /** The i32 `EXTENT_FIELDS` of each member of a list. */
  | { readonly kind: "extents"; readonly slot: number }
  /** See `Report`. */
  | { readonly kind: "reports" };

/**
 * Something that a kernel tells the host, through a buffer of REPORT_WORDS u32s. Word 0 counts the
 * `console.log` words asked for, saturating loosely, and word 1 is set by the first out-of-range access.
 * That access's record lies at word FAULT_START; log records follow each other from LOG_START, and one
 * that does not fit is dropped. A record is its index in `reports` plus 1, the thread's id (3 words), then its values' bits.
 */
export type Report = { readonly span: Span } &
  /** Printed by joining the parts. */
  (
    | { readonly kind: "log"; readonly parts: readonly (string | { readonly type: Scalar })[] }
    /** Values: one i32 for each axis of the index, then as many for the size. */
    | { readonly kind: "range"; readonly access: "read" | "write"; readonly name: string; readonly axes: number }
    /** The first sets the word before OVERFLOW_START. Its record lies there, and has two i32 operands and no id. */
    | { readonly kind: "overflow"; readonly op: "add" | "sub" | "mul" }
  );
export const FAULT_START = 2;
export const OVERFLOW_START = 13;
export const LOG_START = 16;
export const REPORT_WORDS = 1 << 16;

export interface Program {
  readonly name: string;
  readonly kind: "texels" | "threads";
  readonly span: Span;
  readonly checked: boolean;
  /** Set by the user, and then whole workgroups run. Otherwise the body is right for ids below the count only. */
  readonly workgroup?: Triple;
  /** How many ids one workgroup covers, once a GPU schedule has also set `workgroup`. */
  readonly tile?: Triple;
  /** The first so many workgroups share out all the tiles. A launch needs no others, and may put these in one row. */
  readonly mostGroups?: number;
  readonly uniforms: readonly Uniform[];
  /** `written` describes the user's source, and stays as it is when passes remove code. */
  readonly buffers: readonly {
    readonly name: string;
    readonly type: Numeric;
    readonly source: BufferSource;
    readonly written: boolean;
    /** Set where several slots share the buffer, or one is a view into it. No slot's length then bounds its indices. */
    readonly viewed?: { readonly writers: readonly { readonly slot: number; readonly name: string }[] };
  }[];
  /** One for each slot that the kernel reads or writes the texels of, never both. */
  readonly textures: readonly {
    readonly name: string;
    readonly slot: number;
    readonly shape: TextureShape;
    readonly written: boolean;
    /** It may be the target too. Each id loads its own texel and then replaces it, so no id may run twice. */
    readonly inPlace?: boolean;
  }[];
  readonly reports: readonly Report[];
  readonly warnings?: readonly Diagnostic[];
  /** For `explain`: how each texture operation is carried out. */
  readonly notes: readonly {
    readonly subject: string;
    readonly operation: string;
    readonly native: boolean;
    readonly reason?: string;
  }[];
  /** For `explain`: what the scheduler chose or declined, and why, in whole sentences. */
  readonly decisions?: readonly string[];
  /** The scheduler's estimate of the time for each id, in instructions. */
  readonly cost?: number;
  /** On a CPU: a window inside a window is worked out little more than once for each id. */
  readonly sharesInnerWindow?: boolean;
  /** A texel kernel's body ends with the stores to its target, at the top level. */
  readonly body: Body;
}
