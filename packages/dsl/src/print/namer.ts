// Turns the IR's name hints into identifiers that are legal in JavaScript, WGSL and CUDA C alike.

/** No name from a `Namer` starts with this, so generated code is free to use it for its own. */
export const OWN_PREFIX = "tx_";

const LONGEST_NAME = 48;

export interface Namer {
  /** The same name each time for the same object: a variable, memory, function or label. */
  of(named: { readonly name: string }): string;
  /** A name that nothing else has. */
  fresh(hint: string): string;
}

function legalise(hint: string): string {
  const name = hint
    .slice(0, LONGEST_NAME)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    // Double and leading underscores belong to the implementation in C++ and WGSL.
    .replace(/[^A-Za-z0-9]+/g, "_")
    .replace(/^_|_$/g, "");
  return /^[A-Za-z]/.test(name) && !`${name}_`.startsWith(OWN_PREFIX) ? name : `v${name}`;
}

/** `isReserved` covers the language's keywords and every builtin that generated code calls. */
export function createNamer(isReserved: (name: string) => boolean): Namer {
  const taken = new Set<string>();
  const lastSuffix = new Map<string, number>();
  const names = new Map<object, string>();

  function fresh(hint: string): string {
    const legal = legalise(hint);
    // A predicate may reserve a whole family, such as every name in capitals, which no number would escape.
    const base = isReserved(legal) && isReserved(`${legal}_1`) ? `v_${legal}` : legal;
    let name = base;
    let suffix = lastSuffix.get(base) ?? 0;
    while (taken.has(name) || isReserved(name)) name = `${base}_${++suffix}`;
    lastSuffix.set(base, suffix);
    taken.add(name);
    return name;
  }

  return {
    fresh,
    of(named) {
      if (!names.has(named)) names.set(named, fresh(named.name));
      return names.get(named)!;
    },
  };
}
