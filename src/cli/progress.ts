import type { BatchProgress } from "../batch/types.js";

/** A log gets a line this often, and a terminal has one line rewritten. */
const LOG_MS = 10_000;
const CLEAR_LINE = "\r\x1b[K";

export const count = (number: number): string => number.toLocaleString("en-US");

export function duration(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole} s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function progressLine({ total, done, skipped, failed, rate, secondsLeft }: BatchProgress): string {
  const parts = [`${count(done + skipped + failed)} of ${count(total)} files`];
  if (secondsLeft !== undefined) {
    parts.push(
      `${rate < 10 ? rate.toPrecision(2) : count(Math.round(rate))} a second`,
      `${duration(secondsLeft)} left`,
    );
  }
  if (failed > 0) parts.push(`${count(failed)} failed`);
  return parts.join(", ");
}

/** Progress and notices on standard error. */
export class Display {
  private loggedAt = -Infinity;

  show(progress: BatchProgress): void {
    const { stderr } = process;
    if (stderr.isTTY) {
      // A line that wraps could not be rewritten.
      stderr.write(CLEAR_LINE + progressLine(progress).slice(0, (stderr.columns || 80) - 1));
    } else if (progress.secondsLeft !== undefined && performance.now() - this.loggedAt >= LOG_MS) {
      this.loggedAt = performance.now();
      console.error(progressLine(progress));
    }
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  }

  say(message: string): void {
    this.clear();
    console.error(message);
  }
}
