// Checks the rules that nodes.ts and ops.ts state: types, scopes and labels. A failure is a bug in Texelate.
import { isIntegerType } from "../base/scalars.js";
import { TexelateError } from "../base/errors.js";
import type { Access, Body, Expr, Func, Label, Memory, Scalar, Stmt, Variable } from "./nodes.js";
import { coerce, type Op } from "./ops.js";
import type { Program } from "./program.js";
import { bodiesOf, declaredBy, entryOf, functionsOf, operandsOf, visitExpr } from "./walk.js";

function isWellTyped(name: Op, type: Scalar, args: readonly Scalar[]): boolean {
  const takes = (...expected: Scalar[]): boolean => args.join() === expected.join();
  const [from] = args;
  switch (name) {
    case "add":
    case "sub":
    case "mul":
    case "div":
    case "rem":
    case "min":
    case "max":
      return type !== "bool" && takes(type, type);
    case "neg":
    case "abs":
      return type !== "bool" && takes(type);
    case "eq":
    case "ne":
      return type === "bool" && takes(from, from);
    case "lt":
    case "le":
    case "gt":
    case "ge":
      return type === "bool" && from !== "bool" && takes(from, from);
    case "and":
    case "or":
      return type !== "f32" && takes(type, type);
    case "xor":
      return isIntegerType(type) && takes(type, type);
    case "not":
      return type !== "f32" && takes(type);
    case "shl":
    case "shr":
      return isIntegerType(type) && takes(type, "u32");
    case "countOneBits":
    case "countLeadingZeros":
    case "reverseBits":
      return isIntegerType(type) && takes(type);
    case "select":
      return takes("bool", type, type);
    case "convert":
      return type !== "bool" && takes(from);
    case "bitcast":
      return type === "f32" ? takes(from) && isIntegerType(from) : isIntegerType(type) && takes("f32");
    case "toHalf":
      return type === "u32" && takes("f32");
    case "fromHalf":
      return type === "f32" && takes("u32");
    case "detach":
      return takes(type);
    case "pow":
    case "atan2":
      return type === "f32" && takes("f32", "f32");
    default:
      return type === "f32" && takes("f32");
  }
}

type Typed = { readonly type: Scalar } | undefined;

const allAre = (type: Scalar, ...values: readonly Typed[]): boolean =>
  values.every((value) => !value || value.type === type);

const typesMatch = (a: readonly Typed[], b: readonly Typed[]): boolean =>
  a.length === b.length && a.every((value, i) => value?.type === b[i]?.type);

const accessFits = ({ memory, index, guard }: Access, ...words: readonly Typed[]): boolean =>
  allAre("u32", index) && allAre("bool", guard) && allAre(memory.type, ...words);

function operandsFit(stmt: Stmt): boolean {
  switch (stmt.kind) {
    case "let":
    case "assign":
      return allAre(stmt.variable.type, stmt.value);
    case "if":
      return allAre("bool", stmt.test);
    case "call":
      return typesMatch(stmt.args, stmt.callee.params) && typesMatch(stmt.results, stmt.callee.results);
    case "load":
      return accessFits(stmt, ...stmt.results);
    case "store":
      return accessFits(stmt, ...stmt.values) && stmt.memory.space !== "constant";
    case "atomic":
      return accessFits(stmt, ...stmt.results, stmt.value, stmt.expected);
    case "shuffle":
      return allAre("u32", stmt.lane) && stmt.value.type !== "bool" && typesMatch(stmt.results, [stmt.value]);
    case "texelLoad":
      return allAre("i32", ...stmt.at, stmt.level);
    case "texelStore":
      return allAre("i32", ...stmt.at);
    case "texelSample":
      return allAre("f32", ...stmt.coords, stmt.lod, ...(stmt.gradients?.flat() ?? [])) && allAre("i32", stmt.layer);
    case "rawLoad":
      return allAre("u32", stmt.offset, ...stmt.results) && allAre("i32", stmt.level);
    case "rawStore":
      return allAre("u32", stmt.offset, stmt.value);
    default:
      return true;
  }
}

type Declared = Variable | Label | Memory;

/** Throws an "internal" error at the first broken rule. `stage` says when, for the message. */
export function validate(program: Program, stage = "as given"): void {
  const everDeclared = new Set<Declared>();

  function checkFunction(func: Func, isEntry: boolean): void {
    const inScope = new Set<Declared>();

    function fail(problem: string): never {
      throw new TexelateError("internal", `Invalid IR in ${func.name}, ${stage}: ${problem}.`);
    }
    function declare(declared: Declared): void {
      if (everDeclared.has(declared)) fail(`"${declared.name}" is declared twice`);
      everDeclared.add(declared);
      inScope.add(declared);
    }
    function use(declared: Declared): void {
      if (!inScope.has(declared)) fail(`"${declared.name}" is out of scope`);
    }

    function checkNode(expr: Expr): void {
      if (expr.kind === "ref") {
        use(expr.variable);
        if (expr.type !== expr.variable.type) fail(`"${expr.variable.name}" is read as ${expr.type}`);
      } else if (expr.kind === "const") {
        if (!Object.is(expr.value, coerce(expr.value, expr.type))) fail(`${expr.value} is no ${expr.type}`);
      } else if (expr.kind === "uniform") {
        if (program.uniforms[expr.index]?.type !== expr.type) fail(`uniform ${expr.index} is no ${expr.type}`);
      } else if (expr.kind === "op") {
        const types = expr.args.map((arg) => arg.type);
        if (!isWellTyped(expr.op, expr.type, types)) fail(`${expr.op}(${types.join(", ")}) gives no ${expr.type}`);
      }
    }

    function checkStmt(stmt: Stmt): void {
      for (const operand of operandsOf(stmt)) visitExpr(operand, checkNode);
      if (!operandsFit(stmt)) fail(`a ${stmt.kind} has operands or results of the wrong type`);
      if (stmt.kind === "break") use(stmt.label);
      if (stmt.kind === "assign") {
        use(stmt.variable);
        if (!stmt.variable.mutable) fail(`the immutable "${stmt.variable.name}" is assigned`);
      }
      if ((stmt.kind === "barrier" || stmt.kind === "shuffle") && !isEntry) fail(`a ${stmt.kind} is in a helper`);
      if ("results" in stmt && stmt.results.some((result) => result.mutable)) fail(`a ${stmt.kind} result is mutable`);
      if ("index" in stmt && stmt.memory.space === "local") use(stmt.memory);
      if ("texture" in stmt && !(program.textures[stmt.texture.binding] && allAre("u32", stmt.texture.member))) {
        fail(`a ${stmt.kind} names no texture`);
      }
      const label = stmt.kind === "loop" || stmt.kind === "block" ? stmt.label : undefined;
      if (label) declare(label);
      for (const body of bodiesOf(stmt)) checkBody(body, []);
      if (label) inScope.delete(label);
    }

    function checkBody(body: Body, results: readonly Expr[]): void {
      const own = body.flatMap((stmt): readonly Declared[] => {
        checkStmt(stmt);
        const declared = stmt.kind === "array" ? [stmt.memory] : declaredBy(stmt);
        declared.forEach(declare);
        return declared;
      });
      for (const result of results) visitExpr(result, checkNode);
      for (const declared of own) inScope.delete(declared);
    }

    if (func.params.some((param) => param.mutable)) fail("a parameter is mutable");
    func.params.forEach(declare);
    checkBody(func.body, func.results);
  }

  for (const func of functionsOf(program)) checkFunction(func, false);
  checkFunction(entryOf(program), true);
}
