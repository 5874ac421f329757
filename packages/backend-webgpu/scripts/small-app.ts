// The application whose bundle size.js measures.
import { webgpu } from "@texelate/backend-webgpu";
import { texelKernel, type Texel, type Texture2D, type Vec4 } from "@texelate/dsl";

const resize = texelKernel((at: Texel, source: Texture2D<Vec4>) => source.sample(at.uv));

const device = await webgpu.open();
const photo = device.textureFrom(document.querySelector("img")!);
device.renderToCanvas(document.querySelector("canvas")!, resize(photo));
