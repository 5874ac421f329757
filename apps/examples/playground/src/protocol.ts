// What the page and its workers agree on.

export type Engine = "webgpu" | "simd" | "js";
export type Language = "wgsl" | "cuda" | "js";

/** The name of the user's module in diagnostics. */
export const USER_FILE = "example.ts";

/** An error as data, since its own fields would not survive the trip from a worker. */
export interface Problem {
  readonly message: string;
  readonly location?: { readonly file: string; readonly line: number; readonly column: number };
}

export interface Outcome<T> {
  readonly value?: T;
  readonly problem?: Problem;
}

export async function attempt<T>(action: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await action() };
  } catch (error) {
    const { message = String(error), location } = Object(error) as Partial<Problem>;
    return { problem: { message, location } };
  }
}

export function unwrap<T>({ value, problem }: Outcome<T>): T {
  if (problem) throw Object.assign(new Error(), problem);
  return value as T;
}

export interface Frame {
  readonly pixels: ImageData;
  /** To draw the picture and read it back. */
  readonly milliseconds: number;
  /** The example read `time`. */
  readonly animated: boolean;
  readonly device: string;
}
