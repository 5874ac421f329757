import { bestDevice, loadTexture, saveTexture, texelKernel, type Texel, type Texture2D, type Vec3 } from "texelate";

export const resize = texelKernel((at: Texel, src: Texture2D<Vec3>) => src.sample(at.uv));

const [from, to] = process.argv.slice(2);
await using device = await bestDevice();
const photo = await loadTexture<Vec3>(device, from);
const big = device.texture({ size: [photo.width * 2, photo.height * 2], format: "rgb8unorm" });
device.render(big, resize(photo));
await saveTexture(big, to);
