// Deals the cases of a run out to one Vitest process for each core. The arguments go to Vitest.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../../", import.meta.url));
const shards = availableParallelism();

async function runShard(shard) {
  const child = spawn(
    process.execPath,
    ["node_modules/vitest/vitest.mjs", "run", "--maxWorkers=1", ...process.argv.slice(2)],
    {
      cwd: root,
      env: { ...process.env, TEXELATE_SHARD: `${shard}/${shards}` },
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  const [out, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const totals = out.match(/ Tests .*/)?.[0] ?? "";
  console.log(`${status === 0 ? "" : errors}shard ${shard}/${shards}:${totals}`);
  return status === 0;
}

const passed = await Promise.all(Array.from({ length: shards }, (_, i) => runShard(i + 1)));
process.exitCode = passed.every(Boolean) ? 0 : 1;
