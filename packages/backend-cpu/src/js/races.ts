// Finds data races in checked kernels. Threads take turns, so a race is a matter of whose turns met at a word.
import type { TexelateError } from "@texelate/dsl";
import { diagnosticError, locate, type Span, type Triple } from "@texelate/dsl/backend";

/** A statement that touches memory which threads share. */
export interface AccessSite {
  readonly span: Span;
  readonly access: "read" | "write" | "atomic";
  /** Sites that touch the same memory have the same object here. */
  readonly subject: { readonly name: string };
  readonly unit: "word" | "byte";
  /** Each workgroup has its own copy. */
  readonly shared: boolean;
  readonly words: number;
}

export interface RaceDetector {
  beginGroup(): void;
  passBarrier(): void;
  /** Starts a thread's turn, which lasts until its next barrier. */
  enter(x: number, y: number, z: number): void;
  access(site: number, index: number): void;
  /** The id of the thread whose turn it is. */
  thread(): Triple;
}

const ACCESSES = ["read", "write", "atomic"] as const;
const CONFLICTS = { read: [1, 2], write: [0, 1, 2], atomic: [0, 1] } as const;
const VERBS = { read: "reads", write: "writes", atomic: "atomically changes" } as const;
/** A record is the turn, the site and the thread's id. A word has one for each kind of access. */
const RECORD = 5;
const PAGE_WORDS = 1024;

export function createRaceDetector(
  sites: readonly AccessSite[],
  report: (finding: TexelateError) => void,
): RaceDetector {
  const shadows = new Map<AccessSite["subject"], Map<number, Uint32Array>>(
    sites.map(({ subject }) => [subject, new Map()]),
  );
  let thread: Triple = [0, 0, 0];
  let turn = 0;
  let groupStart = 1;
  let barrierStart = 1;
  let raced = false;

  /** Whether nothing orders that earlier turn before this one. */
  function isConcurrent(earlier: number, { shared }: AccessSite): boolean {
    if (earlier === 0 || earlier === turn) return false;
    return earlier >= barrierStart || (earlier < groupStart && !shared);
  }

  function reportRace(site: AccessSite, index: number, [, otherSite, ...other]: Uint32Array): void {
    const { access, span } = sites[otherSite];
    const { file, line, column } = locate(span);
    raced = true;
    report(
      diagnosticError({
        code: "data-race",
        message:
          `Data race: thread (${thread.join(", ")}) ${VERBS[site.access]} ${site.unit} ${index} of \`${site.subject.name}\`, ` +
          `which thread (${other.join(", ")}) ${VERBS[access]} at ${file}:${line}:${column}, and nothing orders the two`,
        span: site.span,
        fix: "Give each thread its own element, use an atomic, or put barrier() between the two if they share a workgroup.",
      }),
    );
  }

  function touch(siteIndex: number, index: number): void {
    const site = sites[siteIndex];
    const pages = shadows.get(site.subject)!;
    const pageIndex = Math.floor(index / PAGE_WORDS);
    if (!pages.has(pageIndex)) pages.set(pageIndex, new Uint32Array(PAGE_WORDS * ACCESSES.length * RECORD));
    const page = pages.get(pageIndex)!;
    const records = (index % PAGE_WORDS) * ACCESSES.length * RECORD;
    for (const kind of CONFLICTS[site.access]) {
      const at = records + kind * RECORD;
      if (isConcurrent(page[at], site)) return reportRace(site, index, page.subarray(at, at + RECORD));
    }
    // An access that is concurrent with this one stays: it conflicts with all that this one would, and with this thread.
    const own = records + ACCESSES.indexOf(site.access) * RECORD;
    if (!isConcurrent(page[own], site)) page.set([turn, siteIndex, ...thread], own);
  }

  return {
    beginGroup: () => void (groupStart = barrierStart = turn + 1),
    passBarrier: () => void (barrierStart = turn + 1),
    enter(x, y, z) {
      thread = [x, y, z];
      turn++;
    },
    thread: () => thread,
    access(site, index) {
      for (let word = 0; word < sites[site].words && !raced; word++) touch(site, index + word);
    },
  };
}
