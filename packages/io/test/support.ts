import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cpu } from "@texelate/backend-cpu";
import { loadTexture } from "@texelate/io";
import { afterAll } from "vitest";

export const device = await cpu.open();
export const scratch = mkdtempSync(join(tmpdir(), "texelate-io-"));
afterAll(async () => {
  rmSync(scratch, { recursive: true });
  await device.dispose();
});

export const fixture = (name: string) => join(import.meta.dirname, "fixtures", name);

export async function texelsOf(source, options?) {
  using texture = await loadTexture(device, source, options);
  return [texture.format, [...(await texture.read())]];
}

/** Text stands for its bytes. */
export const bytes = (...parts: (string | ArrayLike<number>)[]) =>
  new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part as string, "latin1"))));

/** `fields` maps a byte offset to a 32-bit value, or to four characters. */
export function dds(fields: Record<number, number | string>, data: ArrayLike<number>) {
  const header = Buffer.alloc(fields[84] === "DX10" ? 148 : 128);
  for (const [offset, value] of Object.entries({ 0: "DDS ", 4: 124, 76: 32, 80: 4, ...fields })) {
    if (typeof value === "string") header.write(value, Number(offset));
    else header.writeUInt32LE(value, Number(offset));
  }
  return bytes(header, data);
}

export const SHARED = join(import.meta.dirname, "../../../../shared/data");
export const lacksShared = !existsSync(SHARED) && !process.env.CI;
if (lacksShared) console.warn(`SKIPPED: tests that read ${SHARED}`);
