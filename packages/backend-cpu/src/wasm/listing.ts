// A module as text, for `explain`: WebAssembly's instructions, with named values in place of the stack.
import type { WasmModule } from "./encode.js";
import type { BranchTarget, Operand, OpStep, Step } from "./steps.js";

const operand = (value: Operand): string => (typeof value === "number" ? String(value) : `$${value.id}`);

export function listModule({ imports, functions }: WasmModule): string {
  const callees = [...imports.map(({ module, name }) => `${module}.${name}`), ...functions.map(({ name }) => name)];
  const labels = new Map<BranchTarget, string>();
  const lines: string[] = [];

  function instruction({ op, immediates }: OpStep): string {
    if (op === "call") return `call ${callees[immediates[0]]}`;
    const { buffer } = Uint8Array.from(immediates);
    if (op === "f32.const") return `${op} ${new Float32Array(buffer)[0]}`;
    if (op === "v128.const")
      return `${op} ${Array.from(new Uint32Array(buffer), (word) => `0x${word.toString(16)}`).join(" ")}`;
    return immediates.length > 0 ? `${op}[${immediates.join(" ")}]` : op;
  }

  function list(step: Step, indent: string): void {
    const args = "args" in step ? step.args.map(operand) : [];
    const write = (...words: string[]): void => void lines.push(indent + words.join(" "));
    if (step.kind === "op")
      return write(...(step.result ? [operand(step.result), "="] : []), instruction(step), ...args);
    if (step.kind === "br") return write(args.length > 0 ? "br_if" : "br", labels.get(step.label)!, ...args);
    if (step.kind === "suspend") return write(step.kind);
    if (step.kind !== "if") labels.set(step.label, `L${labels.size}`);
    write(step.kind, step.kind === "if" ? args[0] : labels.get(step.label)!);
    for (const inner of step.body) list(inner, `${indent}  `);
    if (step.kind === "if" && step.otherwise.length > 0) {
      write("else");
      for (const inner of step.otherwise) list(inner, `${indent}  `);
    }
    write("end");
  }

  for (const { name, params, body, result } of functions) {
    lines.push(`func ${name}(${params.map((param) => `${operand(param)}: ${param.type}`).join(", ")})`);
    for (const step of body) list(step, "  ");
    lines.push(...(result ? [`  return ${operand(result)}`] : []), "end", "");
  }
  return lines.join("\n");
}
