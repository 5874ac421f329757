// The WebAssembly instructions in use, by their names in the specification.
export type WasmType = "i32" | "f32" | "v128";

// prettier-ignore
const PLAIN = {
  "call": 0x10, "select": 0x1b,
  "i32.load": 0x28, "f32.load": 0x2a, "i32.load8_u": 0x2d, "i32.load16_u": 0x2f,
  "i32.store": 0x36, "f32.store": 0x38, "f32.const": 0x43,
  "i32.eqz": 0x45, "i32.eq": 0x46, "i32.ne": 0x47, "i32.lt_s": 0x48, "i32.lt_u": 0x49, "i32.gt_s": 0x4a,
  "i32.gt_u": 0x4b, "i32.le_s": 0x4c, "i32.le_u": 0x4d, "i32.ge_s": 0x4e, "i32.ge_u": 0x4f,
  "f32.eq": 0x5b, "f32.ne": 0x5c, "f32.lt": 0x5d, "f32.gt": 0x5e, "f32.le": 0x5f, "f32.ge": 0x60,
  "i32.clz": 0x67, "i32.add": 0x6a, "i32.sub": 0x6b, "i32.mul": 0x6c,
  "i32.div_s": 0x6d, "i32.div_u": 0x6e, "i32.rem_s": 0x6f, "i32.rem_u": 0x70,
  "i32.and": 0x71, "i32.or": 0x72, "i32.xor": 0x73, "i32.shl": 0x74, "i32.shr_s": 0x75, "i32.shr_u": 0x76,
  "f32.neg": 0x8c, "f32.ceil": 0x8d, "f32.floor": 0x8e, "f32.trunc": 0x8f, "f32.nearest": 0x90,
  "f32.sqrt": 0x91, "f32.add": 0x92, "f32.sub": 0x93, "f32.mul": 0x94, "f32.div": 0x95,
  "f32.convert_i32_s": 0xb2, "f32.convert_i32_u": 0xb3, "i32.reinterpret_f32": 0xbc, "f32.reinterpret_i32": 0xbe,
};

const SATURATING_AND_BULK = { "i32.trunc_sat_f32_s": 0, "i32.trunc_sat_f32_u": 1, "memory.fill": 11 };

// prettier-ignore
const VECTOR = {
  "v128.load": 0, "v128.load32_splat": 9, "v128.store": 11, "v128.const": 12, "i8x16.shuffle": 13, "i8x16.swizzle": 14,
  "i8x16.splat": 15, "i32x4.splat": 17, "f32x4.splat": 19,
  "i32x4.extract_lane": 27, "i32x4.replace_lane": 28, "f32x4.extract_lane": 31, "f32x4.replace_lane": 32,
  "i32x4.eq": 55, "i32x4.ne": 56, "i32x4.lt_s": 57, "i32x4.gt_s": 59,
  "i32x4.le_s": 61, "i32x4.le_u": 62, "i32x4.ge_s": 63, "i32x4.ge_u": 64,
  "f32x4.eq": 65, "f32x4.ne": 66, "f32x4.lt": 67, "f32x4.gt": 68, "f32x4.le": 69, "f32x4.ge": 70,
  "v128.not": 77, "v128.and": 78, "v128.andnot": 79, "v128.or": 80, "v128.xor": 81, "v128.bitselect": 82,
  "v128.load32_lane": 86, "v128.load64_lane": 87,
  "v128.store8_lane": 88, "v128.store16_lane": 89, "v128.store32_lane": 90, "v128.store64_lane": 91,
  "v128.load32_zero": 92, "v128.load64_zero": 93, "f32x4.demote_f64x2_zero": 94, "f64x2.promote_low_f32x4": 95,
  "i8x16.popcnt": 98, "f32x4.ceil": 103, "f32x4.floor": 104, "f32x4.trunc": 105, "f32x4.nearest": 106,
  "i8x16.narrow_i16x8_u": 102, "i8x16.min_u": 119, "i8x16.max_u": 121, "i16x8.narrow_i32x4_u": 134,
  "f64x2.trunc": 122, "i16x8.extadd_pairwise_i8x16_u": 125, "i32x4.extadd_pairwise_i16x8_u": 127,
  "i16x8.extend_low_i8x16_u": 137, "f64x2.nearest": 148,
  "i32x4.abs": 160, "i32x4.neg": 161, "i32x4.bitmask": 164, "i32x4.extend_low_i16x8_u": 169,
  "i32x4.shl": 171, "i32x4.shr_s": 172, "i32x4.shr_u": 173, "i32x4.add": 174, "i32x4.sub": 177, "i32x4.mul": 181,
  "i32x4.min_s": 182, "i32x4.min_u": 183, "i32x4.max_s": 184, "i32x4.max_u": 185, "i32x4.dot_i16x8_s": 186,
  "f32x4.abs": 224, "f32x4.neg": 225, "f32x4.sqrt": 227, "f32x4.add": 228, "f32x4.sub": 229, "f32x4.mul": 230,
  "f32x4.div": 231, "f32x4.pmin": 234, "f32x4.pmax": 235,
  "f64x2.add": 240, "f64x2.sub": 241, "f64x2.mul": 242, "f64x2.div": 243, "f64x2.pmin": 246, "f64x2.pmax": 247,
  "i32x4.trunc_sat_f32x4_s": 248, "i32x4.trunc_sat_f32x4_u": 249,
  "f32x4.convert_i32x4_s": 250, "f32x4.convert_i32x4_u": 251,
  "f64x2.convert_low_i32x4_s": 254, "f64x2.convert_low_i32x4_u": 255,
};

// prettier-ignore
const ATOMIC = {
  "i32.atomic.load": 0x10, "i32.atomic.rmw.add": 0x1e, "i32.atomic.rmw.and": 0x2c, "i32.atomic.rmw.or": 0x33,
  "i32.atomic.rmw.xor": 0x3a, "i32.atomic.rmw.xchg": 0x41, "i32.atomic.rmw.cmpxchg": 0x48,
};

export type Opcode = keyof (typeof PLAIN & typeof SATURATING_AND_BULK & typeof VECTOR & typeof ATOMIC);

export interface Instruction {
  readonly bytes: readonly number[];
  /** Undefined where the operands or the callee decide, or there is none. */
  readonly result?: WasmType;
  /** Its first immediate is an offset into memory, and this is the log of the alignment that it states. */
  readonly alignment?: number;
}

export function unsignedLeb(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...unsignedLeb(value >>> 7)];
}

function resultOf(name: string): WasmType | undefined {
  if (/store|^memory|^call|^select/.test(name)) return undefined;
  if (/bitmask|^i32\.|^i32x4\.extract|^f32\.(eq|ne|lt|gt|le|ge)$/.test(name)) return "i32";
  return /^f32\.|^f32x4\.extract/.test(name) ? "f32" : "v128";
}

function describe(prefix: readonly number[], codes: Record<string, number>): [Opcode, Instruction][] {
  return Object.entries(codes).map(([name, code]) => [
    name as Opcode,
    {
      bytes: prefix.length > 0 ? [...prefix, ...unsignedLeb(code)] : [code],
      result: resultOf(name),
      alignment: name.includes("atomic") ? 2 : /load|store/.test(name) ? 0 : undefined,
    },
  ]);
}

export const INSTRUCTIONS = Object.fromEntries([
  ...describe([], PLAIN),
  ...describe([0xfc], SATURATING_AND_BULK),
  ...describe([0xfd], VECTOR),
  ...describe([0xfe], ATOMIC),
]) as Readonly<Record<Opcode, Instruction>>;
