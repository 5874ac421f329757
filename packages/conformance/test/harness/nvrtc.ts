// A device that compiles every kernel with NVRTC and runs none, for machines without an NVIDIA GPU.
import { openCompiler } from "@texelate/backend-cuda/compiler";
import { limits, target } from "@texelate/backend-cuda/target";
import { createDevice, dryDriver, type Driver } from "@texelate/dsl/backend";

const ARCHITECTURE = 90;

function compilingDriver(): Driver {
  const compiler = openCompiler({ architecture: ARCHITECTURE });
  const dry = dryDriver(target, limits);
  return {
    ...dry,
    backend: "cuda",
    description: compiler.description,
    createPipeline(generated) {
      compiler.compileSync(generated);
      return dry.createPipeline(generated);
    },
    preparePipeline: (generated) => compiler.compile(generated).then(() => dry.createPipeline(generated)),
  };
}

export const nvrtc = {
  async probe() {
    try {
      openCompiler({ architecture: ARCHITECTURE });
      return { available: true } as const;
    } catch (error) {
      return { available: false, reason: error.message } as const;
    }
  },
  open: async (options = {}) => createDevice(compilingDriver(), options),
};
