import { expect, test } from "vitest";
import { compute } from "./main.js";

test("the kernel runs", async () => expect(await compute()).toEqual([2 ** 32, 15]));
