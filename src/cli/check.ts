import { compileFiles, KERNEL_FLAGS } from "./kernels.js";
import { parse } from "./usage.js";

export async function check(args: string[]): Promise<number> {
  const { values, positionals } = parse({ args, options: KERNEL_FLAGS, allowPositionals: true });
  const { compiled, problems } = await compileFiles(positionals, { target: "js", ...values });
  for (const { file, name } of compiled) console.log(`ok: ${file}: ${name}`);
  for (const problem of problems) console.error(`${problem}\n`);
  return problems.length > 0 ? 1 : 0;
}
