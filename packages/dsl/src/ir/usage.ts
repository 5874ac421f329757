// What a program touches, for declarations and bindings.
import type { Expr, Input, Memory, Stmt, TextureStmt } from "./nodes.js";
import type { Program } from "./program.js";
import { entryOf, functionsOf, visitExpr, visitExprs, visitStmts } from "./walk.js";

export interface MemoryUse {
  loaded: boolean;
  stored: boolean;
  atomic: boolean;
}

export interface Usage {
  /** In order of first use. */
  readonly memories: ReadonlyMap<Memory, Readonly<MemoryUse>>;
  /** Device memories by binding, since several `Memory` objects may name one buffer. */
  readonly buffers: ReadonlyMap<number, Readonly<MemoryUse>>;
  /** The kinds of statement that touch each texture binding. */
  readonly textures: ReadonlyMap<number, ReadonlySet<TextureStmt["kind"]>>;
  readonly uniforms: ReadonlySet<number>;
  readonly inputs: ReadonlySet<Input>;
  readonly statements: ReadonlySet<Stmt["kind"]>;
}

const USE_BY_KIND = { load: "loaded", store: "stored", atomic: "atomic" } as const;

function useOf<Key>(uses: Map<Key, MemoryUse>, key: Key): MemoryUse {
  if (!uses.has(key)) uses.set(key, { loaded: false, stored: false, atomic: false });
  return uses.get(key)!;
}

export function usageOf(program: Program): Usage {
  const memories = new Map<Memory, MemoryUse>();
  const buffers = new Map<number, MemoryUse>();
  const textures = new Map<number, Set<TextureStmt["kind"]>>();
  const uniforms = new Set<number>();
  const inputs = new Set<Input>();
  const statements = new Set<Stmt["kind"]>();

  const noteExpr = (expr: Expr): void => {
    if (expr.kind === "uniform") uniforms.add(expr.index);
    if (expr.kind === "input") inputs.add(expr.input);
  };
  const noteStmt = (stmt: Stmt): void => {
    statements.add(stmt.kind);
    if ("texture" in stmt) {
      const { binding } = stmt.texture;
      textures.set(binding, (textures.get(binding) ?? new Set<TextureStmt["kind"]>()).add(stmt.kind));
    } else if ("index" in stmt) {
      useOf(memories, stmt.memory)[USE_BY_KIND[stmt.kind]] = true;
      if (stmt.memory.space === "device") useOf(buffers, stmt.memory.binding)[USE_BY_KIND[stmt.kind]] = true;
    }
  };
  for (const { body, results } of [...functionsOf(program), entryOf(program)]) {
    visitStmts(body, noteStmt);
    visitExprs(body, noteExpr);
    for (const result of results) visitExpr(result, noteExpr);
  }
  return { memories, buffers, textures, uniforms, inputs, statements };
}
