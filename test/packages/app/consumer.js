// Uses a built library of kernels, with no compiler.
import { cpu } from "@texelate/backend-cpu";
import { f32 } from "@texelate/dsl";
import { brighten, makeWeightedSum } from "kernel-library";

const device = await cpu.open();
const source = device.texture({ size: [2, 1], format: "rgb32float", data: Float32Array.of(4, 8, 12, 0, 2, 0) });
const target = device.texture({ size: [2, 1], format: "r32float" });
device.render(target, brighten(source, { gain: 2, bias: 1 }));
const sums = device.array(f32, 3);
device.run(3, makeWeightedSum([1, 10])(device.array(f32, Float32Array.of(1, 2, 3)), sums));
console.log([...(await target.read()), ...(await sums.read())].join(" "));
await device.dispose();
