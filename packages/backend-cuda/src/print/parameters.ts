// A kernel's parameters: one for each buffer, texture handle and uniform that its code uses.
import {
  entryOf,
  usageOf,
  visitExpr,
  visitExprs,
  visitStmts,
  type Expr,
  type Field,
  type Func,
  type Namer,
  type Program,
  type Stmt,
  type TextureKind,
} from "@texelate/dsl/backend";
import { TYPES } from "./types.js";

/**
 * - "sampler": a texture object with normalised coordinates and the shape's sampler.
 * - "texels": a texture object that neither filters nor decodes sRGB.
 * - "side": the width of a cube, whose texels can only be reached by direction.
 * - "base": the first level of a view of a 2D array. Its objects clamp to that level, but fetches ignore clamps.
 * - "surface": a surface object for the view's first level.
 */
export type TextureRole = "sampler" | "texels" | "side" | "base" | "surface";

/** `index` is into the program's list of that kind. A list of textures travels as a pointer to its 64-bit handles. */
export type ParameterSource =
  | { readonly kind: "buffer" | "uniform"; readonly index: number }
  | { readonly kind: "texture"; readonly index: number; readonly role: TextureRole };

export type Parameter = Field & ParameterSource;

export interface Parameters {
  /** Uniforms come last, so that the 64-bit parameters need no padding. */
  readonly entry: readonly Parameter[];
  /** What a function and its callees use. */
  of(func: Func): readonly Parameter[];
  get(source: ParameterSource): Parameter;
}

const HANDLES: Readonly<Record<TextureRole, { type: string; suffix: string }>> = {
  sampler: { type: "cudaTextureObject_t", suffix: "" },
  texels: { type: "cudaTextureObject_t", suffix: "_texels" },
  side: { type: "unsigned long long", suffix: "_side" },
  base: { type: "unsigned long long", suffix: "_base" },
  surface: { type: "cudaSurfaceObject_t", suffix: "" },
};
const LOAD_ROLES: Partial<Record<TextureKind, TextureRole[]>> = {
  cube: ["texels", "side"],
  "2d-array": ["texels", "base"],
};
const ORDER = { buffer: 0, texture: 1, uniform: 2 };

function sourcesOf(stmt: Stmt, program: Program): ParameterSource[] {
  if ("index" in stmt) return stmt.memory.space === "device" ? [{ kind: "buffer", index: stmt.memory.binding }] : [];
  if (!("texture" in stmt)) return [];
  const index = stmt.texture.binding;
  const loading = LOAD_ROLES[program.textures[index].shape.kind] ?? ["texels"];
  const roles: TextureRole[] =
    stmt.kind === "texelLoad" ? loading : [stmt.kind === "texelSample" ? "sampler" : "surface"];
  return roles.map((role) => ({ kind: "texture", index, role }));
}

export function parametersOf(program: Program, names: Namer): Parameters {
  const { statements } = usageOf(program);
  // __restrict__ lets the compiler keep a word in a register across a barrier, missing another thread's store.
  const communicates = statements.has("barrier") || statements.has("atomic");
  const known = new Map<string, Parameter>();
  const byFunction = new Map<Func, readonly Parameter[]>();

  function fieldOf(source: ParameterSource): Field {
    if (source.kind === "texture") {
      const { name, shape } = program.textures[source.index];
      const { type, suffix } = HANDLES[source.role];
      return { name: name + suffix, type: shape.listCapacity ? `const ${type}* __restrict__` : type };
    }
    if (source.kind === "uniform") {
      const { name, type } = program.uniforms[source.index];
      return { name, type: TYPES[type] };
    }
    const { name, type, written } = program.buffers[source.index];
    if (!written) return { name, type: `const ${TYPES[type]}* __restrict__` };
    return { name, type: `${TYPES[type]}*${communicates ? "" : " __restrict__"}` };
  }

  function get(source: ParameterSource): Parameter {
    const key = `${source.kind === "texture" ? source.role : source.kind} ${source.index}`;
    if (!known.has(key)) {
      const { name, type } = fieldOf(source);
      known.set(key, { ...source, name: names.fresh(name), type });
    }
    return known.get(key)!;
  }

  function collect({ body, results }: Func): Parameter[] {
    const used = new Set<Parameter>();
    const noteExpr = (expr: Expr): void => {
      if (expr.kind === "uniform") used.add(get({ kind: "uniform", index: expr.index }));
    };
    visitStmts(body, (stmt) => {
      for (const parameter of stmt.kind === "call" ? of(stmt.callee) : sourcesOf(stmt, program).map(get))
        used.add(parameter);
    });
    visitExprs(body, noteExpr);
    for (const result of results) visitExpr(result, noteExpr);
    return [...used].sort((a, b) => ORDER[a.kind] - ORDER[b.kind] || a.index - b.index);
  }

  function of(func: Func): readonly Parameter[] {
    if (!byFunction.has(func)) byFunction.set(func, collect(func));
    return byFunction.get(func)!;
  }

  return { entry: of(entryOf(program)), of, get };
}
