// npm start [-- photo.jpg]: doubles and rotates a picture on the best back end, and writes out/rotated.png.
import { parseArgs } from "node:util";
import { describeDevice, loadPhoto, runCommand, savePicture, UsageError } from "./command.js";
import { enlargeAndRotate } from "./gallery/rotate.js";

await runCommand(async (device) => {
  const { positionals } = parseArgs({ allowPositionals: true });
  if (positionals.length > 1) throw new UsageError("Usage: npm start [-- photo.jpg]");
  const photo = await loadPhoto(device, positionals[0]);
  const picture = device.texture({ size: [photo.width * 2, photo.height * 2], format: "rgb8unorm" });
  const call = enlargeAndRotate(photo.withSampler({ address: "mirror" }), 0.3);

  // The first run compiles, so the second is timed.
  device.render(picture, call);
  const milliseconds = await device.time(() => device.render(picture, call));
  const path = await savePicture(picture, "rotated");
  console.log(`Back end: ${describeDevice(device)}`);
  console.log(
    `Enlarged ${photo.size.join("×")} to ${picture.size.join("×")} and rotated it in ${milliseconds.toPrecision(3)} ms`,
  );
  console.log(`Wrote ${path}`);
});
