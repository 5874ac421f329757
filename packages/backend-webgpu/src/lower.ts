// The passes between a checked program and WGSL.
import {
  emulateNarrow,
  emulateShuffles,
  runPasses,
  scheduleKernel,
  structureExits,
  unrollLists,
  type Program,
  type Schedule,
} from "@texelate/dsl/backend";
import { needsAtlas } from "./formats.js";
import { inlinedReads, SWIFTSHADER_READS } from "./inlined-size.js";
import { limitNesting } from "./limit-nesting.js";
import { fitted, hardwareFor, isSwiftShader, type DeviceProfile } from "./profile.js";
import { splitBranches } from "./split-branches.js";

/** A schedule copies reads. Where that leaves SwiftShader's stack little room for the rest, each thread takes one id. */
function schedule(checked: Program, device: DeviceProfile, wanted?: Schedule): ReturnType<typeof scheduleKernel> {
  const hardware = hardwareFor(checked, device);
  const usual = scheduleKernel(checked, hardware, wanted && fitted(wanted, device));
  if (!isSwiftShader(device) || inlinedReads(usual.program, device) <= SWIFTSHADER_READS / 2) return usual;
  return scheduleKernel(checked, hardware, { block: usual.schedule.block, perThread: [1, 1, 1] });
}

export function lower(
  checked: Program,
  device: DeviceProfile,
  wanted?: Schedule,
): { program: Program; schedule: Schedule } {
  const { program: scheduled, schedule: chosen } = schedule(checked, device, wanted);
  const program = runPasses(scheduled, [
    // After scheduling, which joins what it can of neighbouring bytes into words.
    emulateNarrow,
    // Otherwise each read from a list that is not packed goes through a switch.
    (input) => unrollLists(input, (list) => !needsAtlas(list, device)),
    // WebGPU's own subgroups are optional, vary in size, and need not follow local order.
    emulateShuffles,
    limitNesting,
    ...(isSwiftShader(device) ? [splitBranches] : []),
    // Last, because WGSL has no labels and other passes may add breaks.
    structureExits,
  ]);
  return { program, schedule: wanted ?? chosen };
}
