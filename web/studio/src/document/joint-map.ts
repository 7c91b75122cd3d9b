// A map of joints in TOML, as `tarsus retarget --map` reads it.

import { stringify } from "smol-toml";
import type { JointPair } from "tarsus-motion/compressor";
import type { Table } from "./toml.js";

const isPair = (value: unknown): value is [string, string] =>
  Array.isArray(value) && value.length === 2 && value.every((name) => typeof name === "string");

export function isMap(table: Table): boolean {
  return "pairs" in table || "hips" in table || Object.values(table).filter(isPair).length > 2;
}

export function readMap({ pairs = [], ...roles }: Table, name: string): JointPair[] {
  const others = [Array.isArray(pairs) ? pairs : [pairs]].flat().map((pair) => ["", pair] as const);
  return [...Object.entries(roles), ...others].map(([role, names]) => {
    if (isPair(names)) return { role, source: names[0], target: names[1] };
    const form = `["source's joint", "rig's joint"]`;
    throw new Error(`${name}: give two names for ${role || "each of the pairs"}, as in ${form}`);
  });
}

export function writeMap(map: readonly JointPair[]): string {
  const names = ({ source, target }: JointPair) => [source, target];
  const roles = map.filter(({ role }) => role).map((pair) => [pair.role, names(pair)] as const);
  const pairs = map.filter(({ role }) => !role).map(names);
  const heading = `# Each entry is the source's joint, then the rig's; "" is none.`;
  return `${heading}\n${stringify({ ...Object.fromEntries(roles), pairs })}\n`;
}
