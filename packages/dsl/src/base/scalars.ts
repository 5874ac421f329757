// The numbers that kernels compute with, and the axes of their grids.
export type Scalar = "f32" | "i32" | "u32" | "bool";
export type Numeric = Exclude<Scalar, "bool">;
export type Axis = 0 | 1 | 2;
export type Triple<T = number> = readonly [T, T, T];

export const isIntegerType = (type: string): type is "i32" | "u32" => type === "i32" || type === "u32";
export const hasIntegerType = ({ type }: { readonly type: string }): boolean => isIntegerType(type);

export const volume = ([x, y, z]: Triple): number => x * y * z;

export const sameItems = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** Numbers that take fewer than 4 bytes in memory. */
export type Small = "u8" | "i8" | "u16" | "i16" | "f16";
export type Stored = Scalar | Small;
export type ByteCount = 1 | 2 | 4;

type NumberArray =
  | Uint8ArrayConstructor
  | Int8ArrayConstructor
  | Uint16ArrayConstructor
  | Int16ArrayConstructor
  | Uint32ArrayConstructor
  | Int32ArrayConstructor
  | Float32ArrayConstructor;

export interface StoredInfo {
  /** What a kernel reads it as. */
  readonly scalar: Scalar;
  readonly bytes: ByteCount;
  /** What holds it on the host. For f16 that holds its bits. */
  readonly typedArray: NumberArray;
  /** Of an integer, with both ends. */
  readonly range?: readonly [number, number];
}

/** Every kind of number that memory can hold. */
export const STORED: Readonly<Record<Stored, StoredInfo>> = {
  f32: { scalar: "f32", bytes: 4, typedArray: Float32Array },
  i32: { scalar: "i32", bytes: 4, typedArray: Int32Array, range: [-(2 ** 31), 2 ** 31 - 1] },
  u32: { scalar: "u32", bytes: 4, typedArray: Uint32Array, range: [0, 2 ** 32 - 1] },
  bool: { scalar: "bool", bytes: 4, typedArray: Uint32Array },
  u8: { scalar: "i32", bytes: 1, typedArray: Uint8Array, range: [0, 255] },
  i8: { scalar: "i32", bytes: 1, typedArray: Int8Array, range: [-128, 127] },
  u16: { scalar: "i32", bytes: 2, typedArray: Uint16Array, range: [0, 65535] },
  i16: { scalar: "i32", bytes: 2, typedArray: Int16Array, range: [-32768, 32767] },
  f16: { scalar: "f32", bytes: 2, typedArray: Uint16Array },
};

export const isSmall = (stored: Stored): stored is Small => STORED[stored].bytes < 4;
