// The opening page: a card for each example, drawn on the chosen back end.
import { byId, create, notify, paint } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import type { Engine } from "./protocol.js";
import { startSession, type Session } from "./session.js";

const POSE_SECONDS = 1;

const cards = EXAMPLES.map(({ name, title, summary, source }) => {
  const canvas = create("canvas");
  byId("cards").append(
    create("a", { className: "card", href: `#${name}` }, canvas, create("h2", {}, title), create("p", {}, summary)),
  );
  return { canvas, source };
});

async function drawCards(session: Session, engine: Engine, image: ImageData | undefined): Promise<void> {
  await session.open(engine, image);
  for (const { canvas, source } of cards) {
    await session.load(source);
    paint(canvas, (await session.frame(POSE_SECONDS)).pixels);
    // A wide picture has panels side by side, which cropping would hide.
    canvas.style.objectFit = canvas.width > 1.8 * canvas.height ? "contain" : "cover";
  }
}

/** Returns a function that stops the drawing. */
export function showGallery(engine: Engine, image: ImageData | undefined): () => void {
  const session = startSession();
  drawCards(session, engine, image)
    .catch((error: Error) => notify(error.message))
    .finally(session.end);
  return session.end;
}
