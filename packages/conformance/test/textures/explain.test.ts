import { texelKernel, type Texel } from "@texelate/dsl";
import { expect } from "vitest";
import { conform } from "../harness/index.js";

const resize = texelKernel((at: Texel, photo) => photo.sample(at.uv));

conform("explain says which samples are native, and why the others are not", (device, { family }) => {
  function noteFor(sampler) {
    const photo = device.texture({ size: [4, 4], format: "rgba8unorm", sampler });
    const { notes } = device.explain(resize(photo), device.texture({ size: [8, 8], format: "rgba8unorm" }));
    return notes.find(({ subject, operation }) => subject.includes("photo") && operation === "sample");
  }
  const emulated = { native: false, reason: expect.any(String) };
  expect(noteFor({})).toMatchObject(family === "cpu" ? emulated : { native: true });
  expect(noteFor({ precision: "exact" })).toMatchObject(emulated);
  expect(noteFor({ address: "border" })).toMatchObject(family === "cuda" ? { native: true } : emulated);
});
