// Allocation. Disposed buffers and images wait here for a request of the same description.
import { TexelateError } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import { formatInfo } from "../../base/textures/formats.js";
import type { Driver, ImageDescription, Releasable } from "../driver.js";
import { Owned, type Lifetimes } from "./lifetimes.js";

const MOST_ENTRIES = 64;
const SMALLEST_SCRATCH = 4096;
/** The pool stretches to so many times its largest temporary, until none that large has come for so long. */
const STRETCH = { times: 4, milliseconds: 1000 };

interface Entry {
  readonly key: string;
  readonly bytes: number;
  readonly handle: Releasable;
}

/** Reuse is safe while queued work still holds the old contents, because a driver does everything in order. */
export class Pool {
  /** Oldest first. */
  private readonly idle: Entry[] = [];
  private idleBytes = 0;
  private bound: number = LIMITS.pooledBytes;
  private shrinking: ReturnType<typeof setTimeout> | undefined;
  private isTemporary = false;
  private memoryIsShort = false;

  constructor(
    private readonly driver: Driver,
    private readonly lifetimes: Lifetimes,
    /** Told of memory that the driver may hold until its queue has moved on. */
    private readonly onRelease: (bytes: number) => void,
  ) {}

  buffer(bytes: number, overwritten: boolean): Owned {
    const { driver } = this;
    const key = String(bytes);
    const reused = overwritten || driver.clearBuffer ? this.take(key) : undefined;
    const owned = this.own({ key, bytes, handle: reused ?? this.allocate(() => driver.createBuffer(bytes)) });
    if (reused && !overwritten) driver.clearBuffer!(reused, bytes);
    return owned;
  }

  /** Rounded up by at most a quarter, so that similar requests share a buffer. */
  scratch(bytes: number): Owned {
    const step = Math.max(SMALLEST_SCRATCH, 2 ** (Math.floor(Math.log2(bytes)) - 2));
    const rounded = Math.ceil(bytes / step) * step;
    return this.buffer(rounded <= this.driver.limits.bufferBytes ? rounded : Math.ceil(bytes / 4) * 4, true);
  }

  image(description: ImageDescription, overwritten: boolean): Owned {
    const { driver } = this;
    const key = `${description.kind} ${description.format} ${description.size} ${description.levels}`;
    const reused = overwritten || driver.clearImage ? this.take(key) : undefined;
    const handle = reused ?? this.allocate(() => driver.createImage(description));
    const owned = this.own({ key, bytes: this.imageBytes(description), handle });
    if (reused && !overwritten) driver.clearImage!(reused);
    return owned;
  }

  /** A temporary is likely to be wanted again by the next call, however large it is. */
  takeBack(temporary: Owned): void {
    this.isTemporary = true;
    try {
      temporary.dispose();
    } finally {
      this.isTemporary = false;
    }
  }

  drain(): void {
    this.shrink();
    while (this.idle.length > 0) this.evictOldest();
  }

  /** For a shortage that the driver reports late. What is disposed to make room must reach the driver before the retry. */
  relieve(): void {
    this.drain();
    this.memoryIsShort = true;
  }

  /** An estimate, for the pool's bound. */
  private imageBytes({ kind, format, size, levels }: ImageDescription): number {
    const { bits, blockBytes } = formatInfo(format);
    const channels = this.driver.target.textures.storage(format, kind)?.channels ?? 4;
    const texelBytes = blockBytes ? blockBytes / 16 : (channels * bits) / 8;
    return size[0] * size[1] * size[2] * texelBytes * (levels > 1 ? 4 / 3 : 1);
  }

  private allocate(create: () => Releasable): Releasable {
    this.memoryIsShort = false;
    try {
      return create();
    } catch (error) {
      if (!(error instanceof TexelateError && error.code === "out-of-memory") || this.idle.length === 0) throw error;
      this.drain();
      return create();
    }
  }

  private own(entry: Entry): Owned {
    return new Owned(this.lifetimes, entry.handle, (reusable) => {
      if (!reusable || this.memoryIsShort || entry.handle.failure) return this.release(entry);
      if (this.isTemporary) this.stretchTo(STRETCH.times * entry.bytes);
      if (entry.bytes > this.bound) return this.release(entry);
      this.idle.push(entry);
      this.idleBytes += Math.ceil(entry.bytes);
      this.trim();
    });
  }

  private stretchTo(bytes: number): void {
    if (bytes <= LIMITS.pooledBytes || bytes < this.bound) return;
    this.bound = bytes;
    clearTimeout(this.shrinking);
    this.shrinking = setTimeout(() => this.shrink(), STRETCH.milliseconds);
    // In Node.js it must not keep the process alive.
    (this.shrinking as { unref?(): void }).unref?.();
  }

  private shrink(): void {
    clearTimeout(this.shrinking);
    this.bound = LIMITS.pooledBytes;
    this.trim();
  }

  private trim(): void {
    while (this.idleBytes > this.bound || this.idle.length > MOST_ENTRIES) this.evictOldest();
  }

  private take(key: string): Releasable | undefined {
    const index = this.idle.findLastIndex((entry) => entry.key === key && !entry.handle.failure);
    return index < 0 ? undefined : this.remove(index).handle;
  }

  private remove(index: number): Entry {
    const [entry] = this.idle.splice(index, 1);
    this.idleBytes -= Math.ceil(entry.bytes);
    return entry;
  }

  private evictOldest(): void {
    this.release(this.remove(0));
  }

  private release(entry: Entry): void {
    entry.handle.release();
    this.onRelease(entry.bytes);
  }
}
