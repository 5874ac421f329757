// shared-files.json holds the same summary of each file as other decoders read it: Pillow for JPEG and
// Netpbm, OpenCV for PNG and Radiance, and the stored bytes for KTX2 and DDS.

/** Weights that vary with position make the mean depend on the order of the values. */
function weightedMean(values) {
  let sum = 0;
  let weights = 0;
  values.forEach((value, i) => {
    sum += value * (1 + (i % 251));
    weights += 1 + (i % 251);
  });
  return sum / weights;
}

export async function summarise(texture) {
  const { format, size, layers, levels } = texture;
  const data = await Promise.all(Array.from({ length: levels }, (_, level) => texture.read({ level })));
  return { format, size, layers, means: data.map(weightedMean) };
}
