// A driver that runs nothing. It notes what the runtime asks of it, and fails or stalls when a test says so.
import { TexelateError } from "@texelate/dsl";
import { checkOpenOptions, createDevice, type Driver, type Schedule } from "@texelate/dsl/backend";

export const DEFAULT_SCHEDULE: Schedule = { block: [4, 1, 1], perThread: [1, 1, 1] };

export function fakeDevice(options = {}, { memory = Infinity, groups = [65535, 65535, 65535] } = {}) {
  const state = {
    live: new Set<{ kind: string; bytes: number }>(),
    created: { buffer: 0, image: 0, pipeline: 0 },
    launches: [] as { schedule: Schedule; groups: number[]; buffers: object[]; uniforms: Record<string, number> }[],
    /** What waits and reads depend on. */
    gate: Promise.resolve(),
    milliseconds: (_schedule: Schedule): number => 1,
  };
  function create(kind: keyof typeof state.created, bytes: number, extra = {}) {
    if ([...state.live].reduce((sum, each) => sum + each.bytes, bytes) > memory)
      throw new TexelateError("out-of-memory", "The fake device is full.");
    const handle = {
      kind,
      bytes,
      ...extra,
      release() {
        if (!state.live.delete(handle)) throw new Error(`a ${kind} was released twice`);
      },
    };
    state.created[kind]++;
    state.live.add(handle);
    return handle;
  }
  const size = [16384, 16384, 2048];
  const nothing = () => {};
  const driver = {
    backend: "fake",
    description: "a test",
    rowAlignment: 4,
    limits: {
      textureSize: { "1d": size, "2d": size, "3d": size, "2d-array": size, cube: size },
      bufferBytes: 2 ** 30,
      sharedBytes: 16384,
      workgroupThreads: 256,
      workgroupSize: [256, 256, 64],
      groups,
    },
    target: {
      textures: {
        storage: () => ({ channels: 4, load: "values", store: "values" }),
        sampling: () => ({ filter: true, border: true, gradients: true }),
      },
      generate(program, schedule = DEFAULT_SCHEDULE) {
        const bases = [0, 1, 2].map((axis) => ({ name: `base${axis}`, source: { kind: "groupBase", axis } }));
        const scheduled = { ...program, workgroup: schedule.block, uniforms: [...program.uniforms, ...bases] };
        return { program: scheduled, language: "cuda", source: program.name, schedule };
      },
    },
    createBuffer: (bytes) => create("buffer", bytes),
    createImage: ({ size: [x, y, z] }) => create("image", x * y * z * 4),
    createPipeline: (generated) => create("pipeline", 0, { generated }),
    preparePipeline: async (generated) => driver.createPipeline(generated),
    writeBuffer: nothing,
    copyBuffer: nothing,
    readBuffer: (_buffer, _offset, bytes) => state.gate.then(() => new ArrayBuffer(bytes)),
    launch(pipeline, launch) {
      const { schedule, program } = pipeline.generated;
      for (const handle of [pipeline, ...launch.buffers])
        if (!state.live.has(handle)) throw new Error(`a released ${handle.kind} was launched`);
      const uniforms = Object.fromEntries(program.uniforms.map(({ name }, i) => [name, launch.uniforms[i]]));
      state.launches.push({ schedule, groups: [...launch.groups], buffers: [...launch.buffers], uniforms });
    },
    finish: () => state.gate,
    async time(queue) {
      queue();
      return state.milliseconds(state.launches.at(-1)!.schedule);
    },
    dispose: async () => {},
  };
  return { device: createDevice(driver as unknown as Driver, checkOpenOptions("fake", options, [])), state };
}
