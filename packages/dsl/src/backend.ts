// For back-end authors: the IR, the shared passes and the shared runtime.
export { diagnosticError, locate, type Span } from "./errors.js";
export { fromHalfBits, toHalfBits } from "./half.js";
export { constant, input, op, ref } from "./ir/build.js";
export type * from "./ir/nodes.js";
export type { Op, PrintedOp } from "./ir/ops.js";
export type { Program, Uniform, UniformSource, BufferSource } from "./ir/program.js";
export type * from "./runtime/driver.js";
export type * from "./syntax.js";
export { formatInfo, FORMATS, type Format, type FormatInfo } from "./textures/formats.js";
export type * from "./textures/shape.js";
export { usageOf, type MemoryUse, type Usage } from "./ir/usage.js";
export * from "./ir/walk.js";
export { atom, call, conditional, floatDigits, infix, prefix, type Code, type InfixOperator } from "./print/code.js";
export type { Dialect, Effect, Field, OpExpr, Writer } from "./print/dialect.js";
export { listing, rejectionError, type Line, type Listing } from "./print/listing.js";
export { createNamer, OWN_PREFIX, type Namer } from "./print/namer.js";
export { printModule } from "./print/printer.js";
