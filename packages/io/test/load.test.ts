import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";
import { deflateSync } from "node:zlib";
import { loadTexture } from "@texelate/io";
import fc from "fast-check";
import * as ktx from "ktx-parse";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { bytes, chunk, dds, device, fixture, range, scratch, texelsOf } from "./support.js";

function ktx2(fields, data: ArrayLike<number>, orientation?: string) {
  return ktx.write({
    ...ktx.createDefaultContainer(),
    ...{ vkFormat: ktx.VK_FORMAT_R8_UNORM, pixelHeight: 1, levelCount: 1, ...fields },
    levels: [{ levelData: Uint8Array.from(data), uncompressedByteLength: 0 }],
    keyValue: orientation ? { KTXorientation: orientation } : {},
  });
}
const radiance = (size: string, data: number[]) => bytes(`#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n${size}\n`, data);
/** A BC1 block whose top row is white, and the rest black. */
const STRIPE = [0xff, 0xff, 0, 0, 0, 0x55, 0x55, 0x55];
/** A Zstandard frame of one block, which repeats a byte. */
const zstdRun = (byte: number, count: number) => [0x28, 0xb5, 0x2f, 0xfd, 0x20, count, (count << 3) | 3, 0, 0, byte];

// Other programs, mostly Pillow and OpenCV, wrote these from the values here.
test.each([
  ["float.tif", "r32float", [-1.5, 0.25, 1000]],
  ["float-rgb.tif", "rgb32float", [-1.5, 0.25, 3, 0.5, 100, 0]],
  ["grey16.tif", "r16unorm", [1, 258, 65535]],
  ["grey-progressive.jpg", "r8unorm", Array(64).fill(77)],
  ["alpha.webp", "rgba8unorm", [1, 2, 3, 255, 40, 50, 60, 128]],
  ["bgr.dds", "rgb8unorm", [1, 2, 3, 4, 5, 6]],
  ["grey-alpha.dds", "rg8unorm", [1, 2, 3, 4]],
  ["palette-alpha.png", "rgba8unorm", [1, 2, 3, 255, 9, 8, 7, 100]],
  [
    "interlaced-2-bit.png",
    "rg8unorm",
    [...("01230" + "12301" + "23012")].map(Number).flatMap((v) => [v * 85, v === 1 ? 0 : 255]),
  ],
])("%s loads as %s", async (name, format, texels) => expect(await texelsOf(fixture(name))).toEqual([format, texels]));

test.each([
  ["plain PGM with comments", bytes("P2 # a\r\n2 1\n#b\n15\n0\t15"), "r8unorm", [0, 255]],
  ["plain PPM", bytes("P3 1 1 255 1 2 3\n"), "rgb8unorm", [1, 2, 3]],
  ["plain PGM that ends with its last 0", bytes("P2 2 1 255 7 0"), "r8unorm", [7, 0]],
  ["16-bit PGM", bytes("P5 1 1 65535\n", [1, 2]), "r16unorm", [258]],
  ["PGM that starts with a line feed's value", bytes("P5 2 1 255\r", [10, 32]), "r8unorm", [10, 32]],
  ["PGM with CRLF", bytes("P5\r\n2 1\r\n255\r\n", [1, 2]), "r8unorm", [1, 2]],
  ["Radiance, bottom up", radiance("+Y 2 +X 1", [128, 64, 0, 129, 9, 9, 9, 0]), "rgb32float", [0, 0, 0, 1, 0.5, 0]],
  [
    "Radiance, by columns",
    radiance(
      "+X 2 -Y 2",
      [2, 3, 4, 5].flatMap((v) => [v, 0, 0, 136]),
    ),
    "rgb32float",
    [2, 4, 3, 5].flatMap((v) => [v, 0, 0]),
  ],
  [
    "Radiance with old runs",
    radiance("-Y 1 +X 3", [5, 6, 7, 136, 1, 1, 1, 2]),
    "rgb32float",
    [5, 6, 7, 5, 6, 7, 5, 6, 7],
  ],
  ["5:6:5 DDS", dds({ 12: 1, 16: 1, 84: "DX10", 128: 85, 132: 3 }, [0x1f, 0xf8]), "rgb16unorm", [65535, 0, 65535]],
  ["typeless DDS", dds({ 12: 4, 16: 4, 84: "DX10", 128: 70, 132: 3 }, STRIPE), "bc1-rgba-unorm", STRIPE],
  [
    "BGRA KTX2",
    ktx2({ vkFormat: ktx.VK_FORMAT_B8G8R8A8_SRGB, pixelWidth: 1 }, [1, 2, 3, 4]),
    "rgba8unorm-srgb",
    [3, 2, 1, 4],
  ],
  [
    "mirrored KTX2",
    ktx2({ pixelWidth: 2, pixelHeight: 2, pixelDepth: 2 }, range(8), "ldo"),
    "r8unorm",
    [5, 4, 7, 6, 1, 0, 3, 2],
  ],
  [
    "KTX2 with zlib",
    ktx2({ pixelWidth: 3, supercompressionScheme: 3 }, deflateSync(bytes([1, 2, 3]))),
    "r8unorm",
    [1, 2, 3],
  ],
  ["KTX2 with Zstandard", ktx2({ pixelWidth: 3, supercompressionScheme: 2 }, zstdRun(7, 3)), "r8unorm", [7, 7, 7]],
])("%s", async (_, file, format, texels) => expect(await texelsOf(file)).toEqual([format, texels]));

test("CMYK becomes RGB", async () => {
  const [format, [red, green, blue]] = await texelsOf(fixture("cyan-cmyk.jpg"));
  expect([format, red < 30, green > 140, blue > 200]).toEqual(["rgb8unorm", true, true, true]);
});

test("8-bit Lab becomes RGB", async () => {
  const orange = [200, 120, 40].map((value) => expect.closeTo(value, -0.7));
  expect(await texelsOf(fixture("orange-lab.tif"))).toEqual(["rgb8unorm", orange]);
});

test("a colour profile leaves values as they are stored", async () => {
  const red = sharp(bytes([255, 0, 0]), { raw: { width: 1, height: 1, channels: 3 } });
  // The red of sRGB is (234, 51, 35) in Display P3.
  const [, texels] = await texelsOf(await red.withIccProfile("p3").png().toBuffer());
  expect(texels).toEqual([234, 51, 35].map((value) => expect.closeTo(value, -0.5)));
});

test("content decides the format, and a file URL serves as a path", async () => {
  copyFileSync(fixture("bgr.dds"), join(scratch, "a #1.png"));
  expect((await texelsOf(pathToFileURL(join(scratch, "a #1.png"))))[0]).toBe("rgb8unorm");
});

test("the chains of a DDS cube are regrouped by level", async () => {
  const faces = range(6).flatMap((face) => [face, face, face, face, 10 + face]);
  const header = { 12: 2, 16: 2, 28: 2, 80: 0x20000, 88: 8, 92: 0xff, 112: 0xfe00 };
  const cube = await loadTexture(device, dds(header, faces));
  expect(cube.kind).toBe("cube");
  expect([...(await cube.read({ layer: 4 }))]).toEqual([4, 4, 4, 4]);
  expect([...(await cube.read({ level: 1 }))]).toEqual([10, 11, 12, 13, 14, 15]);
});

test("BC blocks that are stored bottom up are decoded and turned over", async () => {
  const file = ktx2({ vkFormat: ktx.VK_FORMAT_BC1_RGBA_UNORM_BLOCK, pixelWidth: 4, pixelHeight: 4 }, STRIPE, "ru");
  const [format, texels] = await texelsOf(file);
  expect([format, [0, 16, 32, 48].map((i) => texels[i])]).toEqual(["rgba8unorm", [0, 0, 0, 255]]);
});

test("BC1 without alpha stays opaque where it uses its spare black", async () => {
  const file = (block) => ktx2({ vkFormat: ktx.VK_FORMAT_BC1_RGB_UNORM_BLOCK, pixelWidth: 4, pixelHeight: 4 }, block);
  expect((await texelsOf(file(STRIPE)))[0]).toBe("bc1-rgba-unorm");
  const [format, texels] = await texelsOf(file([0, 0, 0xff, 0xff, 0b0111, 0, 0, 0]));
  expect([format, texels.slice(0, 8)]).toEqual(["rgba8unorm", [0, 0, 0, 255, 255, 255, 255, 255]]);
});

describe("options", () => {
  test("levels that the file lacks are generated, and those that it has are kept", async () => {
    const file = dds({ 12: 1, 16: 4, 28: 2, 84: "DX10", 128: 61, 132: 3 }, [0, 20, 40, 60, 100, 200]);
    const texture = await loadTexture(device, file, { levels: "full" });
    expect([...(await texture.read({ level: 1 })), ...(await texture.read({ level: 2 }))]).toEqual([100, 200, 150]);
    expect((await loadTexture(device, file, { levels: 1 })).levels).toBe(1);
  });

  test("levels are generated for BC files too", async () => {
    const texture = await loadTexture(device, dds({ 12: 4, 16: 4, 84: "DXT1" }, STRIPE), { levels: "full" });
    expect([...(await texture.read({ level: 2 }))]).toEqual([64, 64, 64, 255]);
  });

  test("srgb picks an sRGB format, or decodes colour but not alpha", async () => {
    expect((await texelsOf(fixture("bgr.dds"), { srgb: true }))[0]).toBe("rgb8unorm-srgb");
    const grey = dds({ 12: 1, 16: 1, 80: 0x20001, 88: 16, 92: 0xff, 104: 0xff00 }, [188, 51]);
    expect(await texelsOf(grey, { srgb: true })).toEqual([
      "rg32float",
      [expect.closeTo(0.5029, 4), expect.closeTo(0.2, 6)],
    ]);
  });
});

describe("refusals", () => {
  const hugePng = bytes(
    "\x89PNG\r\n\x1a\n",
    chunk("IHDR", [0, 9, 0, 0, 0, 9, 0, 0, 8, 2, 0, 0, 0]),
    chunk("IDAT", deflateSync(bytes([0]))),
    chunk("IEND", []),
  );

  test.each([
    [bytes(), "corrupt-file", "it is empty"],
    [bytes("BM, a bitmap"), "unsupported-file", "it is not a PNG"],
    [join(scratch, "absent.png"), "file-access", /absent\.png: ENOENT/],
    [scratch, "file-access", "EISDIR"],
    [42, "invalid-argument", "a path, a URL or a Uint8Array"],
    [hugePng, "limit", "589824×589824"],
    [bytes("P5 99999999999 1 255\n"), "limit", "99999999999×1"],
    [bytes("P5 0 1 255\n"), "corrupt-file", "its size is 0×1"],
    [bytes("P6 8000 8000 255\n"), "corrupt-file", "it needs 192000017 bytes and has 17"],
    [bytes("P3 1 1 255 10 20 255\n").subarray(0, -3), "corrupt-file", "may be truncated"],
    [bytes("P2 1 1 65535 6553"), "corrupt-file", "may be truncated"],
    [bytes("P2 1 1 15 16"), "corrupt-file", "above the largest value"],
    [radiance("-Y 1 +X 8", [2, 2, 0, 8, 137, 0]), "corrupt-file", "a run does not fit"],
    [dds({ 12: 4, 16: 4, 28: 9, 84: "DXT1" }, STRIPE), "corrupt-file", "cannot have 9 levels"],
    [dds({ 12: 4, 16: 4, 84: "UYVY" }, []), "unsupported-file", "UYVY"],
    [ktx2({ vkFormat: 157, pixelWidth: 4 }, range(16)), "unsupported-file", "ASTC_4x4"],
    [ktx2({ pixelWidth: 1, faceCount: 6, layerCount: 2 }, range(12)), "unsupported-file", "arrays of cubes"],
    [ktx2({ pixelWidth: 3, supercompressionScheme: 2 }, zstdRun(7, 9)), "corrupt-file", "more than its 3 bytes"],
  ])("case %# says %s", async (source, code, cause) => {
    await expect(loadTexture(device, source)).rejects.toMatchObject({ code, message: expect.stringMatching(cause) });
  });

  test.each(["png", "jpeg", "webp", "tiff"] as const)("a %s file cut short loads whole or not at all", async (type) => {
    const raw = { width: 8, height: 8, channels: 3 } as const;
    const file = await sharp(Uint8Array.from(range(192)), { raw })
      .toFormat(type)
      .toBuffer();
    const whole = await texelsOf(file);
    for (let length = 12; length < file.length; length++) {
      const outcome = await texelsOf(file.subarray(0, length)).catch((error) => error.code);
      expect(["corrupt-file", whole], `${length} of ${file.length} bytes`).toContainEqual(outcome);
    }
  });

  test("a damaged header gives a texture or our own error", async () => {
    const files = [
      dds({ 12: 4, 16: 4, 84: "DXT1" }, STRIPE),
      ktx2({ pixelWidth: 2 }, [1, 2]),
      radiance("-Y 1 +X 1", [9, 9, 9, 9]),
    ];
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(fc.constantFrom(...files), damage, async (file, changes) => {
      const damaged = file.slice();
      for (const [at, value] of changes) damaged[at % file.length] = value;
      const outcome = await texelsOf(damaged).then(
        () => "loaded",
        (error) => `${error.name} from ${error.cause.name}`,
      );
      expect(outcome).toMatch(/^loaded|^TexelateError from (TexelateError|Error)$/);
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

test("reads its sampler at the call", async () => {
  const sampler = { filter: "nearest", address: ["border", "repeat"], border: [0.5] };
  const loading = loadTexture(device, bytes("P2 2 1 255 7 9\n"), { sampler });
  [sampler.filter, sampler.address[0], sampler.border[0]] = ["linear", "mirror", 1];
  expect((await loading).sampler).toMatchObject({
    filter: "nearest",
    address: ["border", "repeat", "clamp"],
    border: [0.5, 0, 0, 0],
  });
});

test("takes bytes from another realm, reads its options at the call, and refuses a detached buffer", async () => {
  const file = bytes("P2 2 1 255 7 9\n");
  const options = { levels: 1 };
  const loading = loadTexture(device, runInNewContext("Uint8Array.from(file)", { file }), options);
  options.levels = 2;
  const texture = await loading;
  expect([texture.levels, ...(await texture.read())]).toEqual([1, 7, 9]);

  const detached = new Uint8Array(8);
  structuredClone(detached, { transfer: [detached.buffer] });
  await expect(loadTexture(device, detached)).rejects.toMatchObject({
    code: "corrupt-file",
    message: expect.stringMatching("detached"),
  });
});

test("a large file's memory is freed without harm to the caller's bytes or to the texels", async () => {
  const samples = Uint8Array.from({ length: 300 * 300 * 3 }, (_, i) => i % 251);
  const [file, path] = [bytes("P6 300 300 255\n", samples), join(scratch, "large.ppm")];
  writeFileSync(path, file);
  for (const source of [file, file, path]) {
    using texture = await loadTexture(device, source);
    expect(Buffer.compare((await texture.read()) as Uint8Array, samples)).toBe(0);
  }
});
