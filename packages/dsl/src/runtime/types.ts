// The host API.
import type { Program } from "../ir/program.js";
import type { Element, HostInput } from "../front/types/values.js";
import type { LIMITS } from "../base/limits.js";
import type {
  Data,
  Format,
  Size,
  TexelOf,
  Texture,
  TextureDescription,
  TextureSource,
  VirtualDescription,
} from "../front/types/textures.js";
import type { Call, HelperArgs, HostArgs, HostArray, Tensor, TensorAxes, TexelCall } from "../front/types/calls.js";
import type { DriverLimits, Schedule } from "./driver.js";
import type { Canvas, CanvasOptions, CopyImageOptions, ExternalImage, TextureFromOptions } from "./page/types.js";

export type { CanvasOptions, CopyImageOptions, TextureFromOptions };
export type { Call, HelperArgs, HostArgs, HostArray, Tensor, TensorAxes, TexelCall };

export interface Recording {
  /** Queues the recorded calls, with the plain arguments that they had and the present contents of their resources. */
  replay(): void;
  dispose(): void;
  [Symbol.dispose](): void;
}

/** Memory from the device's pool, with any contents, which goes back when the work that uses it has been queued. */
export interface Temporaries {
  array<T>(element: Element<T>, length: number): HostArray<T>;
  tensor<T>(element: Element<T>, shape: readonly number[]): Tensor<T>;
  texture<F extends Format>(description: VirtualDescription<F>): Texture<TexelOf<F>>;
  /** The source itself if it has memory, and otherwise a temporary that holds its texels. */
  stored<T>(source: TextureSource<T>): Texture<T>;
  /** Makes a temporary the caller's own, to dispose of like any other resource. */
  keep<R extends HostArray<any> | Tensor<any> | Texture<any>>(temporary: R): R; // oxlint-disable-line no-explicit-any -- Any element will do.
}

/** Queues the passes of a virtual texture, and gives the last: a texel call, or a function that queues one call to fill `target`. */
export type Producer<T> = (device: Device, temporary: Temporaries) => TexelCall | ((target: Texture<T>) => void);

/** What a gradient can be taken of, or by. */
export type Differentiable = Texture | Tensor | HostArray<unknown>;

/** The same resources, where each virtual texture has been given memory. */
export type Stored<Inputs> = {
  [K in keyof Inputs]: Inputs[K] extends Differentiable
    ? Inputs[K]
    : Inputs[K] extends TextureSource<infer T>
      ? Texture<T>
      : Differentiable;
};

/** Queues the work that writes `slopes`. Each is like its input, in 32-bit floats, and starts as zeros. */
export type Backward<Inputs, Output> = (given: {
  /** The derivative by each number of the output. */
  readonly seed: Output;
  readonly slopes: Inputs;
  /** As they were before the forward work. */
  readonly inputs: Inputs;
  /** As the forward work left it, unless it is an input too. */
  readonly output: Output;
}) => void;

export interface Explanation {
  readonly kernel: string;
  /** Such as "js", "wasm", "wgsl" or "cuda". */
  readonly language: string;
  readonly source: string;
  readonly schedule?: Schedule;
  /** What the compiler chose, and why it declined a step. The wording may change. */
  readonly decisions: readonly string[];
  /** How each texture operation is carried out. */
  readonly notes: Program["notes"];
  /** The kernels that run first, for each virtual texture that is not fused. */
  readonly materialised: readonly Explanation[];
  /** All of the above, for people. */
  toString(): string;
}

/** What `tune` has found. It is plain JSON, and a stored format. */
export interface Profile {
  readonly texelateProfile: 1;
  readonly entries: readonly {
    readonly device: string;
    readonly kernel: string;
    /** Of the source that the default schedule generates. */
    readonly hash: string;
    readonly schedule: Schedule;
  }[];
}

export interface Trial {
  readonly schedule: Schedule;
  readonly milliseconds: number;
}

export type Limits = typeof LIMITS & Omit<DriverLimits, "groups">;

/** Work is queued in call order. Bad arguments and compile errors throw at the call. */
export interface Device {
  /** "cpu", "webgpu" or "cuda". */
  readonly backend: string;
  /** The hardware or engine. */
  readonly description: string;
  readonly limits: Limits;
  texture<F extends Format>(description: TextureDescription<F>): Texture<TexelOf<F>>;
  array<T>(element: Element<T>, lengthOrData: number | Data | readonly NoInfer<HostInput<T>>[]): HostArray<T>;
  /** Zeros, or `data` as `tensor.write` takes it. It has one to five axes. */
  tensor<T>(element: Element<T>, shape: readonly number[], data?: Data | readonly NoInfer<HostInput<T>>[]): Tensor<T>;
  /** Between equal sizes. A texture's format is converted, and a virtual source is computed. */
  copy(
    target: Texture | Tensor | HostArray<unknown>,
    source: TextureSource<unknown> | Tensor | HostArray<unknown>,
  ): void;
  /** A new texture that holds the source's texels, under its sampler. */
  compute<T>(source: TextureSource<T>): Texture<T>;
  render(target: Texture, call: TexelCall): void;
  run(threads: Size, call: Call): void;
  /** In a browser, a 2D texture with a copy of the image's present pixels. */
  textureFrom<F extends Format = "rgba8unorm">(
    image: ExternalImage,
    options?: TextureFromOptions<F>,
  ): Texture<TexelOf<F>>;
  /** Replaces the first level of a 2D texture of the image's size, as for each frame of a video. */
  copyImage(target: Texture, image: ExternalImage, options?: CopyImageOptions): void;
  /** In a browser, renders at the canvas's present size. The picture is there by the end of the next `finish`. */
  renderToCanvas(canvas: Canvas, call: TexelCall, options?: CanvasOptions): void;
  /** Resolves when the work queued so far is done, and rejects with any fault in it. */
  finish(): Promise<void>;
  /** Resolves when the queue has room for more work. */
  ready(): Promise<void>;
  /** Gives back what a `read` gave, which becomes empty. On CUDA, a later read of that size is faster for it. */
  recycle(data: Data): void;
  /** Milliseconds that the device spends on the work that `queue` queues. */
  time(queue: () => void): Promise<number>;
  /** Keeps the calls that `queue` makes, without running them. */
  record(queue: () => void): Recording;
  /** Compiles ahead of the first use, off the main thread where the platform can. */
  prepare(call: Call, threads?: Size): Promise<void>;
  prepare(call: TexelCall, target: Texture): Promise<void>;
  /** Compiles the kernels that compute a virtual texture, as `compute` and a save do. */
  prepare(source: TextureSource<unknown>): Promise<void>;
  /** Times schedules on copies of what the call writes, and keeps the fastest, which comes first in the result. */
  tune(threads: Size, call: Call): Promise<Trial[]>;
  tune(target: Texture, call: TexelCall): Promise<Trial[]>;
  /** What `tune` has found, with the profile that the device was opened with. */
  profile(): Profile;
  /** What is native and what is emulated, and the generated source. Nothing runs. */
  explain(call: Call, threads?: Size): Explanation;
  explain(call: TexelCall, target?: Texture): Explanation;
  /** Waits for queued work, then frees every resource. */
  dispose(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

export interface DeviceOptions {
  /** Report out-of-range access, at some cost in speed. */
  checked?: boolean;
  /** From `device.profile()`. */
  profile?: Profile;
}

export interface Backend<Options = {}, Opened extends Device = Device> {
  readonly name: string;
  probe(): Promise<{ available: true } | { available: false; reason: string }>;
  open(options?: Options & DeviceOptions): Promise<Opened>;
}
