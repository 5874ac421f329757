import { cpu } from "@texelate/backend-cpu";
import { cuda } from "@texelate/backend-cuda";
import { webgpu } from "@texelate/backend-webgpu";
import type { Backend } from "@texelate/dsl";

/** The best first. */
export const BACKENDS: readonly Backend[] = [cuda, webgpu, cpu];
