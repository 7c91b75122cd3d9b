// Where an entry's WebAssembly comes from.

import { TarsusError } from "./error.js";
import { bytesOf, type Source } from "./source.js";

/**
 * Vite and webpack copy the file that a `new URL(…, import.meta.url)` names, and others, such as
 * esbuild, do not. Those are given a module with the same bytes in hexadecimal, which compresses
 * almost as well. The choice must be written in place for a bundler to drop the other branch.
 */
export type Locate = () => URL | Promise<{ default: string }>;

let chosen: ((file: string) => Source) | undefined;

/**
 * Loads the package's `.wasm` files from a folder of yours, or from wherever a function of a file's
 * name says. Call it before anything is opened, in each worker too.
 */
export function setWasmUrl(where: string | URL | ((file: string) => Source)): void {
  chosen =
    typeof where === "function" ? where : (file) => String(where).replace(/\/?$/, "/") + file;
}

function fromHex(text: string): Uint8Array {
  const digit = (at: number) => (text.charCodeAt(at) & 15) + 9 * (text.charCodeAt(at) >> 6);
  return new Uint8Array(text.length / 2).map((_, i) => 16 * digit(2 * i) + digit(2 * i + 1));
}

export async function binaryOf(name: string, locate: Locate): Promise<Uint8Array> {
  const found = chosen ? chosen(`${name}.wasm`) : locate();
  const bytes = found instanceof Promise ? fromHex((await found).default) : await bytesOf(found);
  // Many servers answer with their front page for a file that they lack.
  if (bytes[0] === 0) return bytes;
  throw new TarsusError("io", `${name}.wasm is not WebAssembly; setWasmUrl can say where it is`);
}
