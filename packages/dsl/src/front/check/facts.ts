import type { Scalar } from "../../ir/nodes.js";
import type { ValueType } from "../../base/value-types.js";
import { remember, type Context } from "./context.js";
import { leafType, type Absence, type Leaf } from "./leaves.js";
import { isSigned } from "./signs.js";
import { holds } from "./values.js";

/** One scalar of a variable. */
export interface Word {
  readonly facts: Facts;
  readonly word: number;
}

/**
 * What later code does to a variable or literal. A declaration cannot know that, so a function is
 * checked again whenever a pass adds a fact. Facts only grow, and two or three passes are usual.
 */
export class Facts {
  assigned = false;
  /** An array literal is indexed at run time. */
  indexed = false;
  /** A bit operator reads a variable, so if that starts from a rounded float, it is an integer. */
  bits = false;
  /** What is assigned to a variable may be this. */
  absence?: Absence;
  /** A member is an f32 because its object meets an annotation that says so. */
  annotatedFloat = false;
  /** A member or an element is declared an integer, so a float that was just rounded leaves it one. */
  annotatedInteger = false;
  /** The type of what is first assigned to a variable that is declared with no value, or the vector that follows a whole literal. */
  first?: ValueType;
  /** The types that whole literals turned out to have, by their position among the scalars. */
  readonly promoted = new Map<number, Scalar>();
  /** The scalars that each of them is copied into, which take its type at once where they would take a pass each. */
  copies?: Map<number, Word[]>;
  #children: Map<unknown, Facts> | undefined;

  /** Whether nothing has been learnt of it, nor of anything in it. */
  isBlank(): boolean {
    if (this.assigned || this.indexed || this.absence || this.promoted.size > 0) return false;
    return [...(this.#children?.values() ?? [])].every((child) => child.isBlank());
  }

  child(key: unknown): Facts {
    this.#children ??= new Map();
    let facts = this.#children.get(key);
    if (!facts) this.#children.set(key, (facts = new Facts()));
    return facts;
  }
}

const RANK: Record<Scalar, number> = { bool: 0, i32: 1, u32: 2, f32: 3 };

export function learn(cx: Context, facts: Facts, fact: "assigned" | "indexed" | "bits" | "annotatedInteger"): void {
  cx.state.learnt ||= !facts[fact];
  facts[fact] = true;
}

/** Records that a whole literal is really of `type`. */
export function promote(cx: Context, facts: Facts, word: number, type: Scalar): void {
  const pending = [{ facts, word }];
  for (const next of pending) {
    if (RANK[type] <= RANK[next.facts.promoted.get(next.word) ?? "bool"]) continue;
    next.facts.promoted.set(next.word, type);
    cx.state.learnt = true;
    for (const copy of next.facts.copies?.get(next.word) ?? []) pending.push(copy);
  }
}

/** Records that one scalar is assigned to another that started from a whole literal. */
export function noteCopy({ facts, word }: Word, copy: Word): void {
  remember((facts.copies ??= new Map<number, Word[]>()), word, () => []).push(copy);
}

/** The type that a scalar which started from a whole literal needs, to take `leaf` as well. */
export function widened(type: Scalar, leaf: Leaf): Scalar {
  if (typeof leaf === "number" && holds(type, leaf)) return type;
  const needed = isSigned(leaf) ? "i32" : leafType(leaf);
  return RANK[needed] > RANK[type] ? needed : type;
}
