// The JSON that `emit` writes beside the source: all that a host needs in order to bind and launch a kernel.
import type { Compiled } from "./kernels.js";

/** What targets keep for their own diagnostics, and what is described in other ways here. */
const LEFT_OUT = new Set(["program", "source", "schedule", "spans", "lines", "sites"]);

export function describeBindings({ name, parameters, target, generated }: Compiled): object {
  const { program } = generated;
  // Slots follow the parameters, and a texel kernel's target comes last.
  const argumentOf = (slot: number): object =>
    slot < parameters.length ? { argument: parameters[slot] } : { target: true };
  const origin = (source: object): object => {
    const { slot, ...rest } = source as { slot?: number };
    return slot === undefined ? rest : { ...rest, ...argumentOf(slot) };
  };
  return {
    version: 1,
    kernel: name,
    kind: program.kind,
    workgroup: program.workgroup,
    tile: program.tile ?? program.workgroup,
    uniforms: program.uniforms.map(({ source, ...uniform }, i) => ({
      ...uniform,
      offset: 4 * i,
      from: origin(source),
    })),
    buffers: program.buffers.map(({ source, ...buffer }) => ({ ...buffer, from: origin(source) })),
    textures: program.textures.map(({ slot, shape, ...texture }) => ({
      ...texture,
      ...shape,
      storage: target.textures.storage(shape.format, shape.kind),
      from: argumentOf(slot),
    })),
    ...Object.fromEntries(Object.entries(generated).filter(([key]) => !LEFT_OUT.has(key))),
  };
}
