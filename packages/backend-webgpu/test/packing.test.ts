import fc from "fast-check";
import { expect, test } from "vitest";
import { pack } from "../dist/device/packing.js";

const SIDE = 32;

test("packed rectangles stay on their pages and never overlap", () => {
  const side = fc.integer({ min: 1, max: SIDE });
  const lists = fc.array(fc.record({ width: side, height: side }), { minLength: 1, maxLength: 40, size: "max" });
  const property = fc.property(lists, (rectangles) => {
    const packing = pack(rectangles, SIDE);
    expect(Math.max(packing.width, packing.height)).toBeLessThanOrEqual(SIDE);
    const cells = rectangles.flatMap(({ width, height }, i) => {
      const { x, y, page } = packing.places[i];
      expect([x + width <= packing.width, y + height <= packing.height, page < packing.pages]).toEqual([
        true,
        true,
        true,
      ]);
      return Array.from(
        { length: width * height },
        (_, n) => (page * SIDE + y + Math.floor(n / width)) * SIDE + x + (n % width),
      );
    });
    expect(new Set(cells).size).toBe(cells.length);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
