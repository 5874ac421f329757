// Source that is past a limit is refused, and source that looks like code stays text.
import { cpu } from "@texelate/backend-cpu";
import { compile } from "@texelate/compiler";
import { f32, struct, u32 } from "@texelate/dsl";
import { test, vi } from "vitest";
import { OVERGROWN, REFUSAL } from "../../soak/overgrown.js";
import { compileModule, evaluateModule } from "../generated/modules.js";
import { conform, expect } from "../harness/index.js";

test.each(Object.entries(OVERGROWN))("%s is refused", async (_, { helpers = "", body }) => {
  await using device = await cpu.open({ engine: "js" });
  const source = `${helpers} const main = kernel((thread, out) => { let x = out[0];\n${body}\nout[0] = x; });`;
  const out = device.array(u32, 1);
  expect(() => device.run(1, evaluateModule(compileModule(source))(out))).toThrow(REFUSAL);
});

const TEXT = "*/ \"'`${out} \\\n#error x\n}; \u2028 </script> ??/ \0 é \\";

for (const checked of [false, true]) {
  conform(
    `a file name, a name or a string never becomes code${checked ? ", when checked" : ""}`,
    async (device) => {
      const text = JSON.stringify(TEXT);
      const source = `import { fn, kernel } from "@texelate/dsl";
        const helpers = { ${text}: fn((𝒙) => 𝒙 * 2) };
        const kernels = { ${text}: kernel((thread, __global__, { ${text}: fn_ }) => {
          const local = { ${text}: helpers[${text}](fn_) };
          console.log(${text}, local[${text}]);
          __global__[0][${text}] = local[${text}];
        }) };
        const main = kernels[${text}];`;
      const main = evaluateModule(compile(source, `${TEXT}.ts`).code.replace(/^(import|export) [^;]*;/gm, ""));
      const out = device.array(struct({ [TEXT]: f32 }), 1);
      using log = vi.spyOn(console, "log").mockImplementation(() => {});
      device.run(1, main(out, { [TEXT]: 21 }));
      expect(await out.readValues()).toEqual([{ [TEXT]: 42 }]);
      expect(log.mock.calls).toEqual([[`${TEXT} 42`]]);
    },
    { checked },
  );
}
