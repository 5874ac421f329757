// Many programs in one kernel, since compiling costs far more than running.
import { f32, i32, type Device } from "@texelate/dsl";
import { seeded } from "../harness/random.js";
import { exactly, Unsettled } from "./bounded.js";
import { INTEGERS } from "./expressions.js";
import { compileModule, evaluateModule } from "./modules.js";
import { generateProgram, SLOTS, type Tapes } from "./programs.js";
import { plainFunction } from "./reference.js";

/** Not a multiple of any vector or subgroup width. */
export const THREADS = 37;
const [N, Y] = [6, -1.25];
const random = seeded("inputs");
const INPUTS = Int32Array.from(
  { length: THREADS },
  (_, i) => INTEGERS[i] ?? (i % 2 ? random.bits() : random.whole(-9, 9)),
);

export function sourceOf(programs: readonly Tapes[]): string {
  const calls = programs.map(
    (_, p) => `program${p}(inputs, integers, floats, (${p * THREADS} + id) * ${SLOTS}, id, a, b, x, n, y);`,
  );
  return `${programs.map((tapes, p) => generateProgram(`program${p}`, tapes).kernel).join("\n")}
const main = kernel((thread, inputs, integers, floats, n: i32, y: f32) => {
const id = thread.id.x;
const [a, b, x] = [inputs[id], u32(inputs[(id * 7 + 3) % ${THREADS}]), (id - 16) * 0.375];
${calls.join("\n")}
});`;
}

/** What each thread must leave, or undefined where rounding may send back ends different ways. */
function expectedOf(tapes: Tapes) {
  const program = plainFunction("program", generateProgram("program", tapes).plain);
  return Array.from({ length: THREADS }, (_, id) => {
    const [integers, floats] = [new Int32Array(SLOTS), Array.from({ length: SLOTS }, () => exactly(0))];
    const varying = [INPUTS[id], INPUTS[(id * 7 + 3) % THREADS] >>> 0, exactly((id - 16) * 0.375)];
    try {
      program(INPUTS, integers, floats, 0, id, ...varying, N, exactly(Y));
    } catch (error) {
      if (error instanceof Unsettled) return undefined;
      throw error;
    }
    return [...[...integers].map(exactly), ...floats];
  });
}

export function argumentsFor(device: Device, programs: number) {
  const length = programs * THREADS * SLOTS;
  return [device.array(i32, INPUTS), device.array(i32, length), device.array(f32, length), N, Y] as const;
}

export function prepareBatch(programs: readonly Tapes[]) {
  const main = evaluateModule(compileModule(sourceOf(programs)));
  const expected = programs.flatMap(expectedOf);

  /** The first wrong result, if there is one. */
  async function run(device: Device): Promise<{ program: number; message: string } | undefined> {
    const args = argumentsFor(device, programs.length);
    device.run(THREADS, main(...args));
    const [integers, floats] = [await args[1].read(), await args[2].read()];
    for (const [i, want = []] of expected.entries()) {
      const got = [integers, floats].flatMap((all) => [...all.subarray(i * SLOTS, (i + 1) * SLOTS)]);
      const slot = want.findIndex(({ value, error }, k) => !(Math.abs(got[k] - value) <= error));
      if (slot < 0) continue;
      const place = `${slot < SLOTS ? "integers" : "floats"}[first + ${slot % SLOTS}] of thread ${i % THREADS}`;
      const message = `${place} is ${got[slot]}, expected ${want[slot].value} ± ${want[slot].error}`;
      return { program: Math.floor(i / THREADS), message };
    }
    return undefined;
  }
  return { run, settledShare: expected.filter(Boolean).length / expected.length };
}
