import { invalid } from "./error.js";
import type { Part } from "./message.js";

/** As `TomlNode::Kind` numbers them. */
const KIND = { table: 0, array: 1, string: 2, integer: 3, number: 4, boolean: 5 };
const DEEPEST = 12;

/** An object as the tree that TOML would give, for native/tree.cpp. */
export class Tree {
  readonly parts: Part[] = [];
  /** Each value goes with its index here, which comes back as the line of a fault. */
  private readonly paths: string[] = [];

  constructor(
    value: unknown,
    private readonly name: string,
  ) {
    this.add(value, name, 0);
    if (this.parts[0] !== KIND.table) {
      throw invalid(`a ${name} is an object; parse TOML or JSON text first`);
    }
  }

  /** Starts each line of a message with a path, such as `graph.state[1].clip`. */
  readonly withPaths = (faults: string): string =>
    faults.replace(/^@:(\d+)/gm, (_, line: string) => this.paths[Number(line)]);

  private add(value: unknown, path: string, depth: number): void {
    const { parts } = this;
    const line = this.paths.push(path) - 1;
    if (typeof value === "string") {
      parts.push(KIND.string, line, value);
    } else if (typeof value === "number") {
      parts.push(Number.isSafeInteger(value) ? KIND.integer : KIND.number, line, value);
    } else if (typeof value === "boolean") {
      parts.push(KIND.boolean, line, Number(value));
    } else if (typeof value === "object" && value !== null && depth < DEEPEST) {
      const isArray = Array.isArray(value);
      const entries = (
        isArray ? value.flat(0).map((v, i) => [String(i), v]) : Object.entries(value)
      ).filter(([, inner]) => isArray || inner !== undefined) as [string, unknown][];
      parts.push(isArray ? KIND.array : KIND.table, line, entries.length);
      for (const [key, inner] of entries) {
        parts.push(key);
        this.add(inner, isArray ? `${path}[${key}]` : `${path}.${key}`, depth + 1);
      }
    } else {
      throw invalid(
        `${path}: a ${this.name} holds only objects, arrays, strings, numbers and booleans`,
      );
    }
  }
}
