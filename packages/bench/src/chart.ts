// A run's results as an SVG bar chart. Each workload's bars are speeds, scaled to its fastest contender.
import { digits } from "./report.js";
import { bestOf, LIBRARIES, OURS, TUNED, type Entry, type Results } from "./results.js";

const SERIES = [
  { contenders: [OURS.cuda], colour: "#1a63d1" },
  { contenders: [OURS.webgpu], colour: "#6fb1f5" },
  { contenders: [OURS.cpu], colour: "#2f9e7a" },
  { contenders: [TUNED], colour: "#6b7280" },
  { contenders: LIBRARIES, colour: "#e08a2e" },
];
const [WIDTH, BARS_LEFT, LONGEST_BAR, BAR_PITCH, GAP, TOP] = [860, 250, 400, 14, 12, 48];

const escape = (text: string): string => text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
const label = (x: number, y: number, text: string, attributes = ""): string =>
  `<text x="${x}" y="${y}"${attributes}>${escape(text)}</text>`;

function barsOf(results: Results, workload: string): { entry: Entry; colour: string }[] {
  const bars = SERIES.flatMap(({ contenders, colour }) => {
    const entry = bestOf(results, workload, ...contenders);
    return entry ? [{ entry, colour }] : [];
  });
  // Only runs of one size can stand side by side.
  const shrink = Math.min(...bars.map(({ entry }) => entry.shrink ?? 1));
  return bars.filter(({ entry }) => (entry.shrink ?? 1) === shrink);
}

export function chart(results: Results): string {
  const title = `Speed on ${results.machine.cuda ?? results.machine.webgpu ?? results.machine.cpu}. Longer is faster.`;
  const shapes = [label(12, 26, title, ' font-size="15" font-weight="bold"')];
  let y = TOP;
  for (const workload of results.workloads) {
    const bars = barsOf(results, workload.id);
    const fastest = Math.min(...bars.map(({ entry }) => entry.milliseconds!));
    shapes.push(label(BARS_LEFT - 10, y + 10, workload.title, ' text-anchor="end" font-size="12"'));
    for (const { entry, colour } of bars) {
      const length = Math.ceil((LONGEST_BAR * fastest) / entry.milliseconds!);
      shapes.push(
        `<rect x="${BARS_LEFT}" y="${y}" width="${length}" height="${BAR_PITCH - 2}" fill="${colour}"/>`,
        label(BARS_LEFT + length + 6, y + 10, `${entry.contender}, ${digits(entry.milliseconds!)} ms`),
      );
      y += BAR_PITCH;
    }
    y += GAP;
  }
  const frame = `xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y}" font-family="sans-serif" font-size="11"`;
  return [`<svg ${frame}>`, '<rect width="100%" height="100%" fill="white"/>', ...shapes, "</svg>\n"].join("\n");
}
