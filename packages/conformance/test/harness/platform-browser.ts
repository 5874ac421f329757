// What the harness needs from a page. platform-node.ts has the same exports.
import { portableSubjects, type Subject } from "./backends.js";

export const SUBJECTS: readonly Subject[] = portableSubjects(
  async () => navigator.gpu,
  "use a browser with WebGPU enabled",
);

/** A file under ../shared, which the test server publishes, or undefined where there is none. */
export async function readShared(path: string): Promise<Uint8Array | undefined> {
  const response = await fetch(`/${path}`, { headers: { accept: "application/octet-stream" } });
  return response.ok ? new Uint8Array(await response.arrayBuffer()) : undefined;
}

/** To RGBA bytes. */
export async function decodePng(file: Uint8Array): Promise<Uint8ClampedArray> {
  const image = await createImageBitmap(new Blob([file]), { colorSpaceConversion: "none", premultiplyAlpha: "none" });
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d")!;
  canvas.drawImage(image, 0, 0);
  return canvas.getImageData(0, 0, image.width, image.height).data;
}
