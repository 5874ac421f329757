// A device that compiles every kernel with NVRTC and runs none, for machines without an NVIDIA GPU.
import { openCompiler } from "@texelate/backend-cuda/compiler";
import { limits, target } from "@texelate/backend-cuda/target";
import { createDevice, formatInfo, type Driver } from "@texelate/dsl/backend";

const ARCHITECTURE = 90;
const nothing = (): void => {};
const resource = () => ({ release: nothing });

function compilingDriver(): Driver {
  const compiler = openCompiler({ architecture: ARCHITECTURE });
  return {
    backend: "cuda",
    description: compiler.description,
    target,
    limits,
    rowAlignment: 4,
    createBuffer: resource,
    writeBuffer: nothing,
    readBuffer: async (_buffer, _offset, bytes) => new ArrayBuffer(bytes),
    copyBuffer: nothing,
    createImage: (description) => ({ ...description, release: nothing }),
    writeImage: nothing,
    async readImage({ format, kind }, { size: [width, height, depth] }) {
      const { bits, blockBytes } = formatInfo(format);
      if (blockBytes) return new ArrayBuffer(Math.ceil(width / 4) * Math.ceil(height / 4) * depth * blockBytes);
      return new ArrayBuffer((width * height * depth * target.textures.storage(format, kind)!.channels * bits) / 8);
    },
    copyToImage: nothing,
    copyFromImage: nothing,
    createPipeline(generated) {
      compiler.compileSync(generated);
      return resource();
    },
    preparePipeline: (generated) => compiler.compile(generated).then(resource),
    launch: nothing,
    finish: async () => {},
    async time(queue) {
      queue();
      return 1;
    },
    dispose: async () => {},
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
