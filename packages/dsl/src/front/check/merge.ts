// Values that are chosen at run time.
import { constant, ref, TEMPORARY } from "../../ir/build.js";
import type { Expr, Scalar, Stmt } from "../../ir/nodes.js";
import type { Span } from "../../base/errors.js";
import { absenceOf, absentFlag, eitherAbsence, flagFor, isAbsent, PRESENT } from "./absence.js";
import { callValue } from "./calls.js";
import type { Context } from "./context.js";
import { assemble, dataTypeOf, isCompound, leavesLike, leavesOf, partsAs } from "./data.js";
import { asLiteral, commonType, convertLeaf, isLiteral, marksOf, type Leaf } from "./leaves.js";
import { indexOf, itemsOf, memberOfValue, temporary } from "./members.js";
import { bitsOf, chosenSign, holdsMix, withSign } from "./signs.js";
import {
  describe,
  isPrimitive,
  isUndefined,
  numbers,
  unsetOf,
  withUnset,
  type Numbers,
  type Opaque,
  type Value,
} from "./values.js";

/** One way to a result: the statements that lead to it, to which more can be added. */
export interface Arm {
  readonly body: Stmt[];
  readonly value: Value;
  readonly span: Span;
  /** A function ends here without saying what it returns. */
  readonly isSilent?: boolean;
}

/** Branches of at most this many pure operations are both evaluated, and the result is selected. */
const SPECULATED = 16;

/** How alternatives for one scalar go into one variable, and what is known of it afterwards. */
function meeting(
  cx: Context,
  leaves: readonly Leaf[],
): { type: Scalar; convert(leaf: Leaf): Expr; mark(result: Expr): Expr } {
  if (holdsMix(leaves))
    return { type: "u32", convert: (leaf) => bitsOf(cx, leaf), mark: (bits) => withSign(cx, bits, chosenSign(leaves)) };
  const type = commonType(cx, leaves);
  const literal = leaves.every((leaf) => isLiteral(leaf) && !(typeof leaf === "number" && leaf < 0));
  const declared = leaves.some((leaf) => marksOf(leaf).declared);
  const mark = (expr: Expr): Expr => (literal ? asLiteral(expr, declared) : expr);
  return { type, convert: (leaf) => convertLeaf(cx, leaf, type), mark };
}

/** A texel kernel may return an array for a vector, so among vectors an array of as many numbers is one too. */
function withArraysAsVectors(cx: Context, arms: readonly Arm[]): readonly Arm[] {
  const vector = arms.map(({ value }) => value).find((value): value is Numbers => value.kind === "vector");
  if (!vector) return arms;
  const channel = { kind: "scalar", scalar: vector.parts[0].type } as const;
  return arms.map((arm) => {
    const type = unsetOf(arm.value) ? undefined : dataTypeOf(cx, arm.value);
    const elements = type?.kind === "tuple" ? type.elements : [];
    if (elements.length !== vector.parts.length || elements.some(({ kind }) => kind !== "scalar")) return arm;
    const read = (): Expr[] => itemsOf(cx, arm.value).flatMap((item) => partsAs(cx, item, channel, "A component"));
    return { ...arm, value: numbers(...cx.nested(read, arm.body).result) };
  });
}

/**
 * Declares variables for the result, which is zero if no arm runs, and makes each arm assign to them.
 * Call the returned function after emitting the arms.
 */
export function mergeArms(cx: Context, given: readonly Arm[]): () => Value {
  const arms = withArraysAsVectors(cx, given);
  if (arms.every(({ value }) => isAbsent(value) && absenceOf(value) === absenceOf(arms[0].value)))
    return () => arms[0].value;
  const { span, site } = cx;
  const inArm = <T>(arm: Arm, build: () => T): T => {
    cx.span = arm.span;
    const { result } = cx.nested(build, arm.body);
    cx.span = span;
    return result;
  };
  const present = arms.filter((arm) => !isAbsent(arm.value));
  const odd =
    arms.find((arm) => arm.isSilent) ?? (present[0] ? present.find((arm) => !dataTypeOf(cx, arm.value)) : arms[0]);
  if (odd) {
    cx.span = odd.span;
    cx.fail(
      isUndefined(odd.value) ? "missing-return" : "not-data",
      `One path gives ${describe(odd.value)}, which cannot be chosen at run time.`,
      `Give a number, vector or object of the same shape on every path${odd.isSilent ? ", or write `return undefined` where there is none" : ""}.`,
    );
  }
  const shape = dataTypeOf(cx, present[0].value)!;
  const alias = { name: TEMPORARY };
  if (isCompound(shape)) cx.aliases.add({ kind: "create", node: alias });
  const rows = present.map((arm) =>
    inArm(arm, () => leavesLike(cx, withUnset(arm.value, undefined), shape, "Like the first result, this one", alias)),
  );
  const columns = rows[0].map((_, word) =>
    meeting(
      cx,
      rows.map((row) => row[word]),
    ),
  );
  const variables = columns.map((column) => cx.variable(column.type, "result", true));
  for (const variable of variables) cx.emit({ kind: "let", variable, value: constant(variable.type, 0) });
  present.forEach((arm, i) =>
    inArm(arm, () => {
      variables.forEach((variable, word) =>
        cx.emit({ kind: "assign", variable, value: columns[word].convert(rows[i][word]) }),
      );
    }),
  );
  const absence = arms.map((arm) => absenceOf(arm.value)).reduce(eitherAbsence);
  const unset = absence && cx.variable("bool", "unset", true);
  if (unset) {
    cx.emit({ kind: "let", variable: unset, value: PRESENT });
    for (const arm of arms)
      inArm(arm, () => cx.emit({ kind: "assign", variable: unset, value: absentFlag(arm.value) }));
  }
  return () => {
    const parts = variables.map((variable, word) => columns[word].mark(cx.hold(ref(variable))));
    const merged = assemble(cx, shape, parts, { facts: cx.frame.facts.child(site).child("merged"), alias });
    return withUnset(merged, unset && flagFor(cx.hold(ref(unset)), absence));
  };
}

/** Textures, arrays and functions cannot be held in a variable, so each use of the choice branches again. */
function choice(cx: Context, test: Expr, yes: Value, no: Value): Opaque {
  const each = (use: (value: Value) => Value): Value =>
    branch(
      cx,
      test,
      () => use(yes),
      () => use(no),
    );
  return {
    kind: "opaque",
    description: `a choice of ${describe(yes)} or ${describe(no)}`,
    each,
    member: (name) => each((value) => memberOfValue(cx, value, name).get()),
    index: (key) => each((value) => indexOf(cx, temporary(cx, value), () => key).get()),
    call: (args) => each((value) => callValue(cx, value, args)),
    fits: (...annotation) => [yes, no].every((value) => value.kind !== "opaque" || value.fits?.(...annotation)),
  };
}

/** `test ? yes() : no()`. Where the test is known, the other side is not even checked. */
export function branch(cx: Context, test: Expr, yes: () => Value, no: () => Value): Value {
  if (test.kind === "const") return test.value ? yes() : no();
  const { span, site } = cx;
  const [first, second] = [yes, no].map((build): Arm => {
    const { body, result } = cx.nested(build);
    return { body, value: result, span };
  });
  Object.assign(cx.state, { span, site });
  const statements = [...first.body, ...second.body];
  const pure = statements.every((statement) => statement.kind === "let");
  // In checked mode, a NaN on the side not taken must not be reported.
  const cheap = pure && statements.length <= (cx.signature.checked ? 0 : SPECULATED);

  if (cheap && isPrimitive(first.value) && isPrimitive(second.value)) {
    cx.append(statements);
    const shape = dataTypeOf(cx, first.value)!;
    const [left, right] = [first, second].map((arm) =>
      leavesOf(cx, withUnset(arm.value, undefined), shape, "Like the first side of `?:`, the second"),
    );
    const parts = left.map((leaf, i) => {
      const { convert, mark } = meeting(cx, [leaf, right[i]]);
      return mark(selectLeaves(cx, test, convert(leaf), convert(right[i])));
    });
    const absence = eitherAbsence(absenceOf(first.value), absenceOf(second.value));
    const unset = absence && flagFor(cx.op("select", test, absentFlag(first.value), absentFlag(second.value)), absence);
    return { kind: shape.kind as "scalar" | "vector" | "matrix", parts, unset };
  }
  const isResource = (value: Value): boolean => !isUndefined(value) && !dataTypeOf(cx, value);
  if (pure && isResource(first.value) && isResource(second.value)) {
    cx.append(statements);
    return choice(cx, test, first.value, second.value);
  }
  const result = mergeArms(cx, [first, second]);
  cx.emit({ kind: "if", test, yes: first.body, no: second.body });
  return result();
}

/** Spells `a && b` and `a || b` as such, for the sake of passes and readers. */
function selectLeaves(cx: Context, test: Expr, yes: Expr, no: Expr): Expr {
  if (yes.type === "bool" && no === test) return cx.op("and", test, yes);
  if (yes.type === "bool" && yes === test) return cx.op("or", test, no);
  return cx.op("select", test, yes, no);
}

/** Option number `index`. Out of range that is zero, or for what has no zero, the last option. */
export function chooseByIndex(cx: Context, index: Expr, options: readonly (() => Value)[]): Value {
  const { span } = cx;
  const arms = options.map((option): Arm => {
    const { body, result } = cx.nested(option);
    return { body, value: result, span };
  });
  const tests = options.map((_, i) => cx.typed("eq", "bool", index, constant("i32", i)));
  if (!dataTypeOf(cx, arms[0].value)) {
    return options.reduceRight((rest, option, i) => () => branch(cx, tests[i], option, rest))();
  }
  const result = mergeArms(cx, arms);
  arms.forEach((arm, i) => cx.emit({ kind: "if", test: tests[i], yes: arm.body, no: [] }));
  return result();
}
