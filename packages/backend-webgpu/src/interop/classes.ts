// Tells platform objects apart by their tag, which also works across realms and where the class is not a global.
import { invalid } from "@texelate/dsl/backend";

export function checkClass<T>(what: string, value: T, classes: readonly string[]): T {
  if (classes.some((name) => Object.prototype.toString.call(value) === `[object ${name}]`)) return value;
  throw invalid(what, classes.length === 1 ? `a ${classes[0]}` : `one of ${classes.join(", ")}`, value);
}
