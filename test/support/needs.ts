import { test } from "vitest";

/** `test`, or with a reason for absence, a loud `test.skip`. Throws if TEXELATE_REQUIRE names the requirement. */
export function testNeeding(requirement: string, absence: string | undefined) {
  if (!absence) return test;
  if (process.env.TEXELATE_REQUIRE?.split(",").includes(requirement)) throw new Error(absence);
  console.warn(`Skipping tests that need ${requirement}: ${absence}`);
  return test.skip;
}
