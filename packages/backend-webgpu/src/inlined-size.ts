// Shader compilers inline every call. A kernel that stays small only through its helpers would keep one busy for ever.
import {
  diagnosticError,
  functionsOf,
  LIMITS,
  visitStmts,
  type Body,
  type Func,
  type Program,
  type Stmt,
} from "@texelate/dsl/backend";
import { needsAtlas } from "./formats.js";
import { isSwiftShader, type DeviceProfile } from "./profile.js";

/** Each read takes its own part of SwiftShader's stack. About so many fill it, which ends the process. */
export const SWIFTSHADER_READS = 1000;

/** The sum of `weigh` over a kernel's statements, with a helper's once for each call. */
function inlinedTotal(program: Program, weigh: (stmt: Stmt) => number): number {
  const totals = new Map<Func, number>();
  function totalOf(body: Body): number {
    let total = 0;
    visitStmts(body, (stmt) => (total += weigh(stmt) + (stmt.kind === "call" ? totals.get(stmt.callee)! : 0)));
    return total;
  }
  for (const func of functionsOf(program)) totals.set(func, totalOf(func.body));
  return totalOf(program.body);
}

/** A read from a list that is not packed is a switch, with a read for each member. */
export function inlinedReads(program: Program, device: DeviceProfile): number {
  return inlinedTotal(program, (stmt) => {
    if (stmt.kind !== "texelLoad" && stmt.kind !== "texelSample") return 0;
    const { binding, member } = stmt.texture;
    const { shape } = program.textures[binding];
    return member && member.kind !== "const" && !needsAtlas(shape, device) ? (shape.listCapacity ?? 1) : 1;
  });
}

export function checkInlinedSize(program: Program, device: DeviceProfile): void {
  function refuse(message: string, fix: string): never {
    throw diagnosticError({ code: "too-large", message, fix, span: program.span });
  }
  if (inlinedTotal(program, () => 1) > LIMITS.operations) {
    refuse(
      `WebGPU copies a helper for each call, which gives this kernel more than ${LIMITS.operations} operations.`,
      "Repeat calls with a loop, or run the kernel on CUDA or the CPU.",
    );
  }
  const reads = isSwiftShader(device) ? inlinedReads(program, device) : 0;
  if (reads >= SWIFTSHADER_READS) {
    refuse(
      `This kernel spells out ${reads} texture reads, and SwiftShader compiles fewer than ${SWIFTSHADER_READS}.`,
      "Repeat reads with a loop, or run the kernel on a GPU or the CPU.",
    );
  }
}
