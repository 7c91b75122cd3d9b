// Robots, maps and graphs as text, with faults at their lines.

import { parse, TomlError } from "smol-toml";

export type Table = Record<string, unknown>;

export function textOf(bytes: Uint8Array): string {
  const mark = 256 * bytes[0] + bytes[1];
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}

export function tableOf(text: string, name: string): Table {
  try {
    return parse(text);
  } catch (error) {
    const line = error instanceof TomlError ? `:${error.line}` : "";
    const [cause] = (error as Error).message.replace("Invalid TOML document: ", "").split("\n");
    throw new Error(`${name}${line}: this is not TOML: ${cause}`);
  }
}

/** The line of each table and key, by a path such as "layer[0].state[1].clip". */
function linesOf(text: string): Map<string, number> {
  const [lines, counts] = [new Map<string, number>(), new Map<string, number>()];
  let table = "";
  text.split("\n").forEach((line, index) => {
    const [, isArray, header] = /^\s*\[(\[)?\s*([\w.-]+)\s*\]/.exec(line) ?? [];
    const [, key] = /^\s*"?([\w.-]+)"?\s*=/.exec(line) ?? [];
    if (key) lines.set(`${table}.${key}`, index + 1);
    if (!header) return;
    table = header.split(".").reduce((above, part, i, { length }) => {
      const path = `${above}.${part}`;
      if (isArray && i === length - 1) counts.set(path, (counts.get(path) ?? -1) + 1);
      return counts.has(path) ? `${path}[${counts.get(path)}]` : path;
    }, "");
    lines.set(table, index + 1);
  });
  return lines;
}

/** The package names a fault's place by its path from `root`. This names its line in the text. */
export function withLines(message: string, root: string, text: string, name: string): string {
  const lines = linesOf(text);
  const place = new RegExp(`(?<=^|\\(|\\n)${root}((?:\\.[\\w-]+|\\[\\d+\\])*)(?=[:)])`, "g");
  return message.replace(place, (_, path: string) => {
    while (path && !lines.has(path)) path = path.replace(/(\.[\w-]+|\[\d+\])$/, "");
    return path ? `${name}:${lines.get(path)}` : name;
  });
}
