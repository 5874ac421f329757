/** To RGBA bytes. */
export async function decodePng(file: Uint8Array): Promise<Uint8Array> {
  const { default: sharp } = await import("sharp");
  return sharp(file).toColourspace("srgb").ensureAlpha().raw().toBuffer();
}
