import type { Backend } from "@texelate/dsl";
import { checkOpenOptions, createDevice } from "@texelate/dsl/backend";
import { findAdapter, requestDevice } from "./adapter.js";
import { createDriver } from "./device/driver.js";
import { createFaults } from "./device/faults.js";
import { createQueue } from "./device/queue.js";
import { renderToCanvas } from "./interop/canvas.js";
import { checkClass } from "./interop/classes.js";
import { copyImage, textureFrom } from "./interop/images.js";
import { exposeBuffer, exposeTexture, wrapGpuBuffer, wrapGpuTexture } from "./interop/resources.js";
import type { WebGpuDevice, WebGpuOptions } from "./types.js";

export type {
  CanvasOptions,
  CopyImageOptions,
  TextureFromOptions,
  WebGpuDevice,
  WebGpuOptions,
  WrapTextureOptions,
} from "./types.js";

/** Runs kernels as WGSL: on the browser's WebGPU, or on Dawn in Node.js. */
export const webgpu: Backend<WebGpuOptions, WebGpuDevice> = {
  name: "webgpu",
  probe: () =>
    findAdapter().then(
      () => ({ available: true }),
      (error: Error) => ({ available: false, reason: error.message }),
    ),
  async open(options) {
    const checked = checkOpenOptions("webgpu", options, ["device"]);
    const shared = options?.device;
    const gpu = shared === undefined ? await requestDevice() : checkClass("The device to share", shared, ["GPUDevice"]);
    const queue = createQueue(gpu, createFaults(gpu));
    const device = createDevice(createDriver(queue, gpu !== shared), checked);
    return Object.assign(device, {
      gpuDevice: gpu,
      wrapBuffer: (buffer, element, where) => wrapGpuBuffer(device, buffer, element, where),
      wrapTexture: (texture, how) => wrapGpuTexture(device, queue, texture, how) as never,
      gpuBuffer: (array) => exposeBuffer(device, queue, array),
      gpuTexture: (texture) => exposeTexture(device, queue, texture),
      textureFrom: (image, how) => textureFrom(device, queue, image, how) as never,
      copyImage: (target, image, how) => copyImage(device, queue, target, image, how),
      renderToCanvas: (canvas, call, how) => renderToCanvas(device, queue, canvas, call, how),
    } satisfies Omit<WebGpuDevice, keyof typeof device>);
  },
};
