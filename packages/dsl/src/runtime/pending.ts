// Stages that are not connected yet.
import { TexelateError } from "../errors.js";
import type { Program, Signature } from "../ir/program.js";
import type { TextureCapabilities } from "../textures/shape.js";
import type { Sampler, Texture, TextureDescription } from "../textures/types.js";
import type { DeviceCore } from "./core.js";
import type { ImageDescription } from "./driver.js";
import type { Owned } from "./lifetimes.js";

const missing = (): never => {
  throw new TexelateError("internal", "This stage is not connected yet.");
};

export const check: (s: Signature, c: TextureCapabilities, l: { sharedBytes: number }) => Program = missing;
export const createTexture: (core: DeviceCore, description: TextureDescription) => Texture = missing;
export const wrapImage: (core: DeviceCore, owned: Owned, d: ImageDescription, sampler?: Sampler) => Texture = missing;
