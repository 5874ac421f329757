// A launch as 32-bit words, which the addon reads in one step: the function, the grid, the block, the parameters.
import type { Triple } from "@texelate/dsl/backend";

export const HEADER_WORDS = 8;

export function setAddress(packet: Uint32Array, at: number, address: number): void {
  // Storing takes the whole part modulo 2³².
  packet[at] = address;
  packet[at + 1] = address / 2 ** 32;
}

export function setGrid(packet: Uint32Array, groups: Triple): void {
  packet[2] = groups[0];
  packet[3] = groups[1];
  packet[4] = groups[2];
}

export function createPacket(entry: number, block: Triple, parameterWords: number): Uint32Array {
  const packet = new Uint32Array(HEADER_WORDS + parameterWords);
  setAddress(packet, 0, entry);
  packet.set(block, 5);
  return packet;
}
