import { openDevice, TexelateError, type Backend, type Device, type DeviceOptions } from "@texelate/dsl";

/** Opens the back end called `choice`, or without one the first that is available. */
export async function chooseDevice(
  backends: readonly Backend[],
  choice: string | undefined,
  options: DeviceOptions | undefined,
): Promise<Device> {
  if (!choice) {
    const withOptions = (backend: Backend): Backend => ({ ...backend, open: () => backend.open(options) });
    return openDevice(...backends.map(withOptions));
  }
  const chosen = backends.find(({ name }) => name === choice);
  if (!chosen) {
    const names = backends.map(({ name }) => name).join(", ");
    throw new TexelateError("unknown-backend", `TEXELATE_BACKEND is ${JSON.stringify(choice)}. Use one of ${names}.`);
  }
  return chosen.open(options);
}
