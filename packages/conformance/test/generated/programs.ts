// Well-typed programs that always end. A program is a function of its tapes of choices, which fast-check draws and shrinks.
import fc from "fast-check";
import { annotationOf, assignment, BOOL, code, commas, expression, F32, I32, kernelOnly } from "./expressions.js";
import { pick, pickType, scalar, type Code, type Scope, type Type, type Variable } from "./expressions.js";

/** Each statement takes one tape, so dropping a tape drops about one statement. */
export type Tapes = number[][];
export const tapes: fc.Arbitrary<Tapes> = fc.noBias(
  fc.array(fc.array(fc.nat(5039), { maxLength: 90, size: "max" }), { maxLength: 36, size: "max" }),
);

/** The integers and the floats that each thread of a program leaves behind. */
export const SLOTS = 4;
const DEPTH = 3;

interface Block extends Scope {
  readonly variables: Variable[];
  readonly nesting: number;
  /** The labels of the loops around it. */
  readonly loops: readonly string[];
  readonly breakable: boolean;
  /** A helper's. The main function has none, and alone writes results. */
  readonly result?: Type;
}

export function generateProgram(name: string, choices: Tapes): Code {
  const unread = choices.map((tape) => [...tape]);
  let tape: number[] = [];
  let names = 0;
  const choose = (count: number): number => (tape.shift() ?? 0) % count;
  const fresh = (prefix: string): string => prefix + names++;

  function declare(block: Block, array: boolean): Code {
    const variable = { name: fresh("v"), type: pickType(block), mutable: array || choose(4) > 0, array };
    const value = (depth: number): Code => expression(block, variable.type, depth);
    const initial = array ? code`[${commas([1, 0, 0, 1].map(value))}]` : value(DEPTH);
    block.variables.push(variable);
    return code`${variable.mutable && !array ? "let" : "const"} ${variable.name} = ${initial};`;
  }

  /** Folds a value into a result slot, so that nothing written earlier is lost. */
  function observe(type: Type, value: Code, slot: number): Code {
    if (type.scalar === "f32") {
      const target = `floats[first + ${slot}]`;
      return { kernel: `${target} += ${value.kernel};`, plain: `${target} = add(${target}, ${value.plain});` };
    }
    const target = `integers[first + ${slot}]`;
    const number = type.scalar === "bool" ? code`(${value} ? 1 : 2)` : code`${kernelOnly("i32")}(${value})`;
    return code`${target} = ${target} * 31 + ${number};`;
  }

  function observeAll(variables: readonly Variable[]): Code[] {
    return variables.flatMap(({ name, type, array }, i) => {
      const whole = array ? `${name}[id & 3]` : name;
      const lane = (k: number): Code => ({ kernel: `${whole}.${"xyzw"[k]}`, plain: `${whole}[${k}]` });
      const values = type.length === 1 ? [code`${whole}`] : Array.from({ length: type.length }, (_, k) => lane(k));
      return values.map((value, k) => observe(type, value, (i + k) % SLOTS));
    });
  }

  function statements(outer: Block, count: number, changes: Partial<Block> = {}): Code[] {
    const block = { ...outer, variables: [...outer.variables], nesting: outer.nesting + 1, ...changes };
    const lines: Code[] = [];
    while (lines.length < count && unread.length > 0) {
      tape = unread.shift()!;
      lines.push(statement(block));
    }
    if (block.result)
      return block.nesting > 1 ? lines : [...lines, code`return ${expression(block, block.result, DEPTH)};`];
    const own = block.variables.slice(outer.variables.length);
    return [
      ...lines,
      ...observeAll(block.nesting > 1 ? own : block.variables.filter((v) => v.mutable || own.includes(v))),
    ];
  }

  function loop(block: Block): Code {
    const [label, counter, form, size] = [fresh("loop"), fresh("i"), choose(4), 1 + choose(4)];
    const bound = choose(2) === 0 ? code`${1 + choose(4)}` : code`(${expression(block, I32, 1)} & 3)`;
    const variables = [...block.variables, { name: counter, type: I32, mutable: false }];
    const body = statements({ ...block, variables }, size, { loops: [...block.loops, label], breakable: true });
    if (form === 0) return code`${label}: for (let ${counter} = 0; ${counter} < ${bound}; ${counter}++) {\n${body}\n}`;
    if (form === 1) return code`${label}: for (const ${counter} of [2, -7, 40]) {\n${body}\n}`;
    const test = code`${counter}++ < ${bound}`;
    const whole = form === 2 ? code`while (${test}) {\n${body}\n}` : code`do {\n${body}\n} while (${test});`;
    return code`let ${counter} = 0;\n${label}: ${whole}`;
  }

  function branch(block: Block): Code {
    const [test, yes, no] = [expression(block, BOOL, 2), 1 + choose(3), choose(3)];
    return code`if (${test}) {\n${statements(block, yes)}\n} else {\n${statements(block, no)}\n}`;
  }

  function cases(block: Block): Code {
    const value = expression(block, I32, 1);
    const labels = ["case 0", "case -1", "case 2"].toSpliced(choose(4), choose(2), "default");
    const endings = labels.map(() => pick(block, ["break;", "", "break;"]));
    const arms = labels.map(
      (label, i) => code`${label}: {\n${statements(block, 1, { breakable: true })}\n${endings[i]}}`,
    );
    return code`switch (${value} % 3) {\n${arms}\n}`;
  }

  function exit(block: Block): Code {
    const jumps = block.loops.flatMap((label) => ["continue;", `break ${label};`, `continue ${label};`]);
    const jump = pick(block, [...jumps, ...(block.breakable ? ["break;"] : []), "return"]);
    const value = jump !== "return" ? "" : block.result ? code` ${expression(block, block.result, 1)};` : ";";
    return code`if (${expression(block, BOOL, 2)}) ${jump}${value}`;
  }

  function statement(block: Block): Code {
    const writable = block.variables.filter((variable) => variable.mutable);
    const assign = (): Code => code`${assignment(block, pick(block, writable), DEPTH)};`;
    function report(): Code {
      const type = scalar(pickType(block).scalar);
      return observe(type, expression(block, type, DEPTH), choose(SLOTS));
    }
    const forms = [assign, assign, assign, assign, declare, declare, declare].map((form) => () => form(block, false));
    forms.push(() => declare(block, true), block.result ? assign : report);
    const nested = block.nesting < 4 ? [branch, branch, loop, loop, cases] : [];
    return pick(block, [...forms, ...nested, ...(block.nesting > 1 ? [exit, exit, exit] : [])])(block);
  }

  const helpers: Scope["helpers"][number][] = [];
  function define(title: string, resources: string, parameters: Variable[], count: number, result?: Type): Code {
    const block = { choose, helpers, variables: parameters, nesting: 0, loops: [], breakable: false, result };
    const list = commas(parameters.map(({ name, type }) => code`${name}${kernelOnly(`: ${annotationOf(type)}`)}`));
    return code`const ${title} = fn((${resources}, ${list}) => {\n${statements(block, count)}\n});`;
  }

  const definitions: Code[] = [];
  while (unread.length > 16 && helpers.length < 2) {
    tape = unread.shift()!;
    const helper = {
      name: `${name}Helper${helpers.length}`,
      parameters: [I32, pickType({ choose })],
      result: pickType({ choose }),
    };
    const parameters = helper.parameters.map((type) => ({ name: fresh("p"), type, mutable: true }));
    definitions.push(define(helper.name, "inputs", parameters, choose(3), helper.result));
    helpers.push(helper);
  }
  // `a`, `b` and `x` differ between threads, and `n` and `y` are the same for all.
  const types = { id: I32, a: I32, b: scalar("u32"), x: F32, n: I32, y: F32 };
  const parameters = Object.entries(types).map(([name, type]) => ({ name, type, mutable: name !== "id" }));
  return code`${[...definitions, define(name, "inputs, integers, floats, first", parameters, Infinity)]}`;
}
