// The resampling and filter workloads in TypeGPU, on our Dawn device and textures: one texel a thread, in 16×16 workgroups.
import type { WebGpuDevice } from "@texelate/backend-webgpu";
import { d, tgpu } from "typegpu";
import { globals } from "webgpu";
import { measureBatches, type Timing } from "./measure.js";
import { WEIGHTS } from "./workloads/gaussian.js";
import { ANGLE } from "./workloads/resample.js";
import type { Prepared } from "./workloads/workload.js";

// TypeGPU expects the names that a browser has.
Object.assign(globalThis, globals);

const WORKGROUP = 16;
const [COS, SIN] = [Math.cos(ANGLE), Math.sin(ANGLE)];

const ROTATE = `let p = uv - 0.5;
  let colour = textureSampleLevel(bound.$.source, bound.$.linear, vec2f(p.x * ${COS} - p.y * ${SIN}, p.x * ${SIN} + p.y * ${COS}) + 0.5, 0);`;

const SHADERS: Readonly<Record<string, string>> = {
  upscale: "let colour = textureSampleLevel(bound.$.source, bound.$.linear, uv, 0);",
  "rotate-rgba8": ROTATE,
  "rotate-r32f": ROTATE,
  gaussian: `const weights = array(${WEIGHTS.join(", ")});
    var colour = vec4f();
    for (var dy = -4; dy <= 4; dy++) {
      var row = vec4f();
      for (var dx = -4; dx <= 4; dx++) {
        row += textureLoad(bound.$.source, clamp(vec2i(id.xy) + vec2i(dx, dy), vec2i(), vec2i(size) - 1), 0) * weights[dx + 4];
      }
      colour += row * weights[dy + 4];
    }`,
};

export const hasTypeGpu = (workload: string): boolean => workload in SHADERS;

const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

async function timePass(gpu: GPUDevice, encode: (pass: GPUComputePassEncoder) => void): Promise<number> {
  const querySet = gpu.createQuerySet({ type: "timestamp", count: 2 });
  const [resolved, readable] = [QUERY_RESOLVE | COPY_SRC, COPY_DST | MAP_READ].map((usage) =>
    gpu.createBuffer({ size: 16, usage }),
  );
  const encoder = gpu.createCommandEncoder();
  const pass = encoder.beginComputePass({
    timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
  });
  encode(pass);
  pass.end();
  encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
  encoder.copyBufferToBuffer(resolved, 0, readable, 0, 16);
  gpu.queue.submit([encoder.finish()]);
  await readable.mapAsync(GPUMapMode.READ);
  const [start, end] = new BigUint64Array(readable.getMappedRange());
  return Number(end - start) / 1e6;
}

/** The target must not hold the right answer yet. */
export async function timeTypeGpu(
  device: WebGpuDevice,
  workload: string,
  { textures }: Prepared,
  check: () => Promise<void>,
): Promise<Timing> {
  const gpu = device.gpuDevice as GPUDevice;
  const [source, target] = [textures!.source, textures!.target].map(
    (texture) => device.gpuTexture(texture) as GPUTexture,
  );
  const root = tgpu.initFromDevice({ device: gpu });
  const bound = tgpu.bindGroupLayout({
    source: { texture: d.texture2d(d.f32) },
    linear: { sampler: "filtering" },
    result: { storageTexture: d.textureStorage2d(target.format as "rgba8unorm", "write-only") },
  });
  const compute = tgpu
    .computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [WORKGROUP, WORKGROUP] })(
      `{
        let size = textureDimensions(bound.$.result);
        if (any(id.xy >= size)) { return; }
        let uv = (vec2f(id.xy) + 0.5) / vec2f(size);
        ${SHADERS[workload]}
        textureStore(bound.$.result, id.xy, colour);
      }`.replaceAll("id.xy", "in.id.xy"),
    )
    .$uses({ bound });
  const linear = gpu.createSampler({ minFilter: "linear", magFilter: "linear" });
  const group = root.createBindGroup(bound, { source: source.createView(), linear, result: target.createView() });
  const pipeline = root.createComputePipeline({ compute }).with(group);
  const timeRuns = (runs: number): Promise<number> =>
    timePass(gpu, (pass) => {
      for (let run = 0; run < runs; run++) {
        pipeline
          .with(pass)
          .dispatchWorkgroups(Math.ceil(target.width / WORKGROUP), Math.ceil(target.height / WORKGROUP));
      }
    });
  await timeRuns(1);
  await check();
  return measureBatches(timeRuns);
}
