// The IR's constants and operations in WGSL.
import {
  atom,
  call,
  floatDigits,
  infix,
  prefix,
  type Code,
  type InfixOperator,
  type OpExpr,
  type PrintedOp,
  type Scalar,
  type Writer,
} from "@texelate/dsl/backend";
import { callHelper, type HelperName } from "./helpers.js";

function floatLiteral(value: number, out: Writer): Code {
  if (Number.isNaN(value)) return callHelper("from_bits", ["0x7fc00000u"], out);
  if (!Number.isFinite(value)) return callHelper("from_bits", [value > 0 ? "0x7f800000u" : "0xff800000u"], out);
  // Compilers may drop the sign of a literal zero.
  if (Object.is(value, -0)) return callHelper("from_bits", ["0x80000000u"], out);
  // The short spelling of the largest float lies above it, which WGSL refuses.
  return atom(`${Math.abs(value) > 3.4e38 ? value : floatDigits(value)}f`);
}

export function literal(type: Scalar, value: number, out: Writer): Code {
  if (type === "f32") return floatLiteral(value, out);
  if (type === "bool") return atom(value ? "true" : "false");
  if (value === -(2 ** 31)) return call("i32", String(value));
  return atom(value + type[0]);
}

export function bitcast(value: Code, from: Scalar, to: Scalar): Code {
  return from === to ? value : call(`bitcast<${to}>`, value);
}

type Print = (args: readonly Code[], expr: OpExpr, out: Writer) => Code;

const operator =
  (symbol: InfixOperator): Print =>
  ([a, b]) =>
    infix(a, symbol, b);
const builtin =
  (name: string): Print =>
  (args) =>
    call(name, ...args);
const helper =
  (name: HelperName): Print =>
  (args, _, out) =>
    callHelper(name, args, out);

/** WGSL refuses a constant count of 32 or more, and takes any other modulo 32. */
const shift =
  (symbol: "<<" | ">>"): Print =>
  ([value, code], { args: [, count] }) =>
    infix(value, symbol, count.kind === "const" ? atom(`${count.value % 32}u`) : code);

/** WGSL refuses a constant divisor of zero. At run time its `%` gives 0 for one, but its `/` gives the dividend. */
const division =
  (symbol: "/" | "%"): Print =>
  ([a, b], { type, args: [, divisor] }, out) => {
    if (type === "f32") return symbol === "/" ? infix(a, "/", b) : callHelper("rem", [a, b], out);
    if (divisor.kind === "const" && divisor.value === 0) return out.temporary("zero", type, b);
    if (type === "i32" && symbol === "%") return callHelper("rem_i32", [a, b], out);
    if (divisor.kind === "const" || symbol === "%") return infix(a, symbol, b);
    return callHelper(type === "i32" ? "div_i32" : "div_u32", [a, b], out);
  };

const equal: Print = ([a, b], { args: [first] }, out) =>
  // A compiler that assumes finite floats would fold the usual test for NaN.
  first.type === "f32" && a.text === b.text ? prefix("!", callHelper("is_nan", [a], out)) : infix(a, "==", b);

const OPS: Record<PrintedOp, Print> = {
  add: operator("+"),
  sub: operator("-"),
  mul: operator("*"),
  div: division("/"),
  rem: division("%"),
  neg: ([a], { type }) => (type === "u32" ? infix(atom("0u"), "-", a) : prefix("-", a)),
  min: builtin("min"),
  max: builtin("max"),
  abs: (args, { type }, out) => (type === "i32" ? callHelper("abs_i32", args, out) : call("abs", ...args)),
  eq: equal,
  // On some platforms `!=` is false for NaN.
  ne: (args, expr, out) =>
    expr.args[0].type === "f32" ? prefix("!", equal(args, expr, out)) : infix(args[0], "!=", args[1]),
  lt: operator("<"),
  le: operator("<="),
  gt: operator(">"),
  ge: operator(">="),
  // On bools too: `&&` and `||` are branches, and a few dozen in one loop take SwiftShader minutes to compile.
  and: operator("&"),
  or: operator("|"),
  xor: operator("^"),
  not: ([a], { type }) => prefix(type === "bool" ? "!" : "~", a),
  shl: shift("<<"),
  shr: shift(">>"),
  countOneBits: builtin("countOneBits"),
  countLeadingZeros: builtin("countLeadingZeros"),
  reverseBits: builtin("reverseBits"),
  select: ([test, yes, no]) => call("select", no, yes, test),
  convert: (args, { type, args: [from] }, out) =>
    from.type === "f32" ? callHelper(type === "i32" ? "to_i32" : "to_u32", args, out) : call(type, ...args),
  bitcast: ([a], { type, args: [from] }) => bitcast(a, from.type, type),
  toHalf: helper("to_half"),
  fromHalf: helper("from_half"),
  floor: builtin("floor"),
  ceil: builtin("ceil"),
  trunc: builtin("trunc"),
  roundEven: builtin("round"),
  sqrt: builtin("sqrt"),
  inverseSqrt: builtin("inverseSqrt"),
  exp: builtin("exp"),
  exp2: builtin("exp2"),
  log: builtin("log"),
  log2: builtin("log2"),
  pow: helper("pow"),
  sin: helper("sin"),
  cos: helper("cos"),
  tan: helper("tan"),
  asin: helper("asin"),
  acos: helper("acos"),
  atan: helper("atan"),
  atan2: helper("atan2"),
  sinh: helper("sinh"),
  cosh: helper("cosh"),
  tanh: helper("tanh"),
  asinh: helper("asinh"),
  acosh: helper("acosh"),
  atanh: helper("atanh"),
};

export function printOp(expr: OpExpr, args: readonly Code[], out: Writer): Code {
  const print = OPS[expr.op as PrintedOp];
  if (expr.args.some((arg) => arg.kind !== "const")) return print(args, expr, out);
  // WGSL evaluates an operation on literals itself, and refuses overflow and NaN. A `let` defers it to run time.
  return print([out.temporary("constant", expr.args[0].type, args[0]), ...args.slice(1)], expr, out);
}
