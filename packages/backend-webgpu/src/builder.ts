// The target of a device, and what its driver keeps of the generated code.
import type { Compiled, Packer, Target } from "@texelate/dsl/backend";
import { BUILD } from "./build.js";
import { checkInlinedSize } from "./inlined-size.js";
import { BASELINE, type DeviceProfile } from "./profile.js";
import { wgslTarget, type GeneratedWgsl } from "./target.js";

export type CompiledWgsl = Compiled & Omit<GeneratedWgsl, "program">;

/** A profile as JSON. The target is made from this alone, so it cannot depend on more than a kernel's key holds. */
type Options = Omit<DeviceProfile, "features"> & { readonly features: readonly string[] };

export function optionsOf({ features, limits, adapterInfo: { architecture, device, vendor } }: GPUDevice): Options {
  const names = Object.keys(BASELINE.limits) as (keyof DeviceProfile["limits"])[];
  return {
    features: [...features].sort(),
    limits: Object.fromEntries(names.map((name) => [name, limits[name]])) as DeviceProfile["limits"],
    adapterInfo: { architecture, device, vendor },
  };
}

export function builderFor(options: Options): {
  target: Target<GeneratedWgsl>;
  packer: Packer<GeneratedWgsl, CompiledWgsl>;
} {
  const device = { ...options, features: new Set(options.features) };
  function pack(generated: GeneratedWgsl): CompiledWgsl {
    checkInlinedSize(generated.program, device);
    return generated;
  }
  return { target: wgslTarget(device), packer: { build: BUILD, options, pack } };
}
