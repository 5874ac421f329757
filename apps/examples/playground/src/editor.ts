// The code editor, and the read-only view of generated code.
import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { cpp } from "@codemirror/lang-cpp";
import { javascript } from "@codemirror/lang-javascript";
import { lintGutter, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { EditorState, Prec } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { basicSetup } from "codemirror";
import { wrap } from "comlink";
import { create } from "./dom.js";
import { USER_FILE, type Language, type Problem } from "./protocol.js";
import type { Description, LanguageService } from "./workers/language.js";

const service = wrap<LanguageService>(
  new Worker(new URL("./workers/language.ts", import.meta.url), { type: "module" }),
);

const theme = EditorView.theme({
  "&": { height: "100%", backgroundColor: "var(--panel)", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-gutters": { backgroundColor: "var(--panel)" },
  ".cm-tooltip-autocomplete > ul > li[aria-selected]": { backgroundColor: "var(--accent)", color: "var(--page)" },
  ".cm-diagnostic": { maxWidth: "600px" },
  ".description": { maxWidth: "520px", padding: "6px 10px", whiteSpace: "pre-wrap" },
  ".description p": { margin: "4px 0 0", color: "var(--muted)" },
});
const COMMON = [basicSetup, oneDark, Prec.high(theme), EditorView.lineWrapping];
const ICONS: Record<string, string> = {
  const: "constant",
  let: "variable",
  var: "variable",
  parameter: "variable",
  alias: "function",
};

function card({ signature, documentation }: Description): HTMLElement {
  return create("div", { className: "description" }, create("code", {}, signature), create("p", {}, documentation));
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/[A-Za-z_$][\w$]*\.?|[)\]]\./)) return null;
  const source = context.state.doc.toString();
  const options = (await service.completions(source, context.pos)).map(({ name, kind }) => ({
    label: name,
    type: ICONS[kind] ?? kind,
    info: () => service.describeCompletion(source, context.pos, name).then((found) => (found ? card(found) : null)),
  }));
  return { from: context.matchBefore(/[\w$]*/)!.from, options, validFor: /^[\w$]*$/ };
}

async function hover(view: EditorView, pos: number): Promise<Tooltip | null> {
  const found = await service.describe(view.state.doc.toString(), pos);
  return found ? { pos, above: true, create: () => ({ dom: card(found) }) } : null;
}

function diagnosticsOf(state: EditorState, problem: Problem | undefined): Diagnostic[] {
  if (problem?.location?.file !== USER_FILE) return [];
  const line = state.doc.line(Math.min(problem.location.line, state.doc.lines));
  const from = Math.min(line.from + problem.location.column - 1, line.to);
  // The editor itself shows the place, so the message needs no code frame.
  const [first, ...rest] = problem.message.split("\n");
  const message = [first.replace(/^\S+:\d+:\d+: /, ""), ...rest.filter((text) => text.startsWith("Fix:"))].join("\n");
  return [{ from, to: state.wordAt(from)?.to ?? line.to, severity: "error", source: "Texelate", message }];
}

export interface Editor {
  source(): string;
  /** Starts on another text, with a new undo history. */
  open(source: string): void;
  /** An edit that can be undone. */
  replace(source: string): void;
  /** Underlines TypeScript's errors, and this one. */
  underline(problem?: Problem): Promise<void>;
}

export function createEditor(parent: HTMLElement, onEdit: () => void): Editor {
  const extensions = [
    COMMON,
    javascript({ typescript: true }),
    autocompletion({ override: [complete] }),
    hoverTooltip(hover),
    lintGutter(),
    EditorView.updateListener.of((update) => update.docChanged && onEdit()),
  ];
  const view = new EditorView({ parent });
  return {
    source: () => view.state.doc.toString(),
    open: (doc) => view.setState(EditorState.create({ doc, extensions })),
    replace: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    async underline(problem) {
      const { doc } = view.state;
      const errors = await service.errors(doc.toString());
      if (view.state.doc !== doc) return;
      const typeErrors = errors.map((error): Diagnostic => ({ ...error, severity: "error", source: "TypeScript" }));
      view.dispatch(setDiagnostics(view.state, [...diagnosticsOf(view.state, problem), ...typeErrors]));
    },
  };
}

export function createViewer(parent: HTMLElement): (code: string, language: Language) => void {
  const view = new EditorView({ parent });
  return (doc, language) => {
    // WGSL is near enough to C++ for colouring.
    const syntax = language === "js" ? javascript() : cpp();
    view.setState(EditorState.create({ doc, extensions: [COMMON, syntax, EditorState.readOnly.of(true)] }));
  };
}
