// How CUDA C spells types, literals and names.
import { atom, call, floatDigits, type Code, type Numeric, type Scalar } from "@texelate/dsl/backend";

export const TYPES: Readonly<Record<Scalar, string>> = { f32: "float", i32: "int", u32: "unsigned", bool: "bool" };
const VECTORS: Readonly<Record<Numeric, string>> = { f32: "float", i32: "int", u32: "uint" };
export const COMPONENTS = "xyzw";

export function vectorType(type: Scalar, length: number): string {
  return `${VECTORS[type as Numeric]}${length}`;
}

export function literal(type: Scalar, value: number): Code {
  if (type === "bool") return atom(value ? "true" : "false");
  if (type === "u32") return atom(`${value}u`);
  // 2147483648 is not an int, so neither is its negation.
  if (type === "i32") return atom(value === -(2 ** 31) ? "(-2147483647 - 1)" : String(value));
  if (Number.isFinite(value)) return atom(`${floatDigits(value)}f`);
  return call("__uint_as_float", Number.isNaN(value) ? "0x7fc00000" : value > 0 ? "0x7f800000" : "0xff800000");
}

const WORDS = new Set(
  `alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield compl
  concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else
  enum explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
  nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return short signed
  sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef typeid
  typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq char8_t char16_t char32_t
  assert offsetof va_arg va_copy va_end va_start linux unix main alloca NULL NAN INFINITY NOMINMAX STD THROWBADALLOC
  threadIdx blockIdx blockDim gridDim warpSize min max
  acosf acoshf asinf asinhf atan2f atanf atanhf ceilf cosf coshf exp2f expf fabsf floorf fmaxf fminf fmodf log2f logf
  powf rintf rsqrtf sinf sinhf sqrtf tanf tanhf truncf`.split(/\s+/),
);
/** Macros, and the families of builtins and types that generated code uses. */
const FAMILIES = /^(cuda|CU|NV|[A-Z]+_[A-Z]|make_|atomic[A-Z]|(tex|surf)(\dD|Cubemap))|^(float|u?int)\d$/;

export function isReserved(name: string): boolean {
  return WORDS.has(name) || FAMILIES.test(name);
}
