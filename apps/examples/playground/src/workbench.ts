// The editor beside the live picture. Each edit runs in a new worker, so nothing that the last one did can linger.
import { byId, chosen, paint } from "./dom.js";
import { createEditor, createViewer } from "./editor.js";
import type { Example } from "./examples.js";
import type { Engine, Language, Problem } from "./protocol.js";
import { startSession, type Session } from "./session.js";

const TYPING_PAUSE_MILLISECONDS = 400;

let shown: { example: Example; engine: Engine; image: ImageData | undefined };
let running: Session | undefined;
let generating: Session | undefined;
let typingTimer: ReturnType<typeof setTimeout> | undefined;
let paused = false;
let seconds = 0;

const editor = createEditor(byId("editor"), () => {
  if (editor.source() === shown.example.source) localStorage.removeItem(shown.example.name);
  else localStorage.setItem(shown.example.name, editor.source());
  clearTimeout(typingTimer);
  typingTimer = setTimeout(restart, TYPING_PAUSE_MILLISECONDS);
});
const showGenerated = createViewer(byId("generated"));

function report(problem?: Problem): void {
  Object.assign(byId("problem"), { hidden: !problem, textContent: problem?.message });
  if (problem) byId("status").textContent = "Stopped";
  void editor.underline(problem);
}

async function drawFrame(session: Session, included: string): Promise<boolean> {
  const { pixels, milliseconds, device, animated } = await session.frame(seconds);
  paint(byId("picture"), pixels);
  byId("status").textContent =
    `${pixels.width}×${pixels.height} · ${milliseconds.toFixed(1)} ms with ${included} · ${device}`;
  byId("pause").hidden = !animated;
  return animated;
}

async function play(session: Session): Promise<void> {
  byId("status").textContent = "Compiling…";
  await Promise.all([session.open(shown.engine, shown.image), session.load(editor.source())]);
  const animated = await drawFrame(session, "compilation");
  report();
  if (!animated) return;
  for (let before = performance.now(); session === running;) {
    const now = await new Promise(requestAnimationFrame);
    seconds += paused ? 0 : Math.max(0, now - before) / 1000;
    before = now;
    if (!paused) await drawFrame(session, "readback");
  }
}

async function showTab(): Promise<void> {
  const tab = chosen<Language | "typescript">("tabs");
  byId("editor").hidden = tab !== "typescript";
  byId("generated").hidden = tab === "typescript";
  generating?.end();
  if (tab === "typescript") return;
  showGenerated("// Generating…", tab);
  const session = (generating = startSession());
  const code = session.load(editor.source()).then(() => session.generate(tab));
  showGenerated(await code.catch((error: Error) => error.message.replace(/^/gm, "// ")), tab);
  session.end();
}

function stop(): void {
  clearTimeout(typingTimer);
  running?.end();
  generating?.end();
  running = undefined;
}

function restart(): void {
  stop();
  running = startSession();
  play(running).catch(report);
  void showTab();
}

byId("tabs").addEventListener("change", showTab);
byId("reset").addEventListener("click", () => editor.replace(shown.example.source));
byId("pause").addEventListener("click", () => {
  paused = !paused;
  byId("pause").textContent = paused ? "Play" : "Pause";
});

/** Returns a function that stops the example. */
export function showWorkbench(example: Example, engine: Engine, image: ImageData | undefined): () => void {
  if (example !== shown?.example) {
    editor.open(localStorage.getItem(example.name) ?? example.source);
    paint(byId("picture"), new ImageData(1, 1));
    seconds = 0;
  }
  shown = { example, engine, image };
  restart();
  return stop;
}
