// What crosses to a WebAssembly entry and back. native/bridge.cpp has the other side.

import { invalid } from "./error.js";

declare const brand: unique symbol;
type Branded<Kind, T> = number & { readonly [brand]: [Kind, T] };

/** An object that the module holds for us. 0 stands for an error. */
export type Handle<Name extends string> = Branded<"handle", Name>;
export type Address<Type extends string> = Branded<"address", Type>;
/** A value on its way in, which the call that is given it frees. */
export type Sent<T> = Branded<"sent", T>;
/** A value on its way out, until the next call. 0 stands for an error. */
export type Reply<T> = Branded<"reply", T>;

/** Where the doubles of each field of a T lie. */
export type Layout<T> = Record<
  keyof T,
  { address: number; size: number; isArray: boolean; isBoolean: boolean; isIndex: boolean }
>;

const ARRAYS = { Uint8Array, Uint16Array, Uint32Array, Int32Array, Float32Array, Float64Array };
const DEEPEST = 12;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** A letter, a double, or bytes after their length. */
type Part = string | number | Uint8Array;

function addParts(value: unknown, path: string, depth: number, parts: Part[]): void {
  if (value === undefined || value === null) {
    parts.push("n");
  } else if (typeof value === "string") {
    parts.push("s", encoder.encode(value));
  } else if (typeof value === "number") {
    parts.push(Number.isSafeInteger(value) && !Object.is(value, -0) ? "i" : "f", value);
  } else if (typeof value === "boolean") {
    parts.push("b", Number(value));
  } else if (value instanceof Uint8Array) {
    parts.push("d", encoder.encode("Uint8Array"), value);
  } else if (ArrayBuffer.isView(value)) {
    const doubles = Float64Array.from(value as Float64Array);
    parts.push("d", encoder.encode("Float64Array"), new Uint8Array(doubles.buffer));
  } else if (Array.isArray(value) && depth < DEEPEST) {
    parts.push("a", value.length);
    for (const [i, inner] of value.entries()) addParts(inner, `${path}[${i}]`, depth + 1, parts);
  } else if (typeof value === "object" && depth < DEEPEST) {
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    parts.push("t", entries.length);
    for (const [key, inner] of entries) {
      parts.push(encoder.encode(String(key)));
      addParts(inner, `${path}.${key}`, depth + 1, parts);
    }
  } else {
    throw invalid(`${path}: this holds only objects, arrays, strings, numbers and booleans`);
  }
}

/** `name` starts the path in an error. `room` gives the bytes to fill. */
export function encode(value: unknown, name: string, room: (size: number) => Uint8Array): void {
  const parts: Part[] = [];
  addParts(value, name, 0, parts);
  const sizeOf = (part: Part) =>
    typeof part === "string" ? 1 : typeof part === "number" ? 8 : 8 + part.length;
  const bytes = room(parts.reduce<number>((sum, part) => sum + sizeOf(part), 0));
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let at = 0;
  for (const part of parts) {
    if (typeof part === "string") {
      bytes[at] = part.charCodeAt(0);
    } else {
      view.setFloat64(at, typeof part === "number" ? part : part.length, true);
      if (typeof part !== "number") bytes.set(part, at + 8);
    }
    at += sizeOf(part);
  }
}

export function decodeText(memory: ArrayBuffer, at: number, size: number): string {
  return decoder.decode(new Uint8Array(memory, at, size));
}

/** A copy of the value that starts at `at`. */
export function decode(memory: ArrayBuffer, at: number): unknown {
  const view = new DataView(memory);
  const number = () => view.getFloat64((at += 8) - 8, true);
  const bytes = () => {
    const size = number();
    return new Uint8Array(memory, (at += size) - size, size);
  };
  const text = () => decoder.decode(bytes());
  const several = <T>(read: () => T) => Array.from({ length: number() }, read);
  const value = (): unknown => {
    switch (String.fromCharCode(view.getUint8(at++))) {
      case "b":
        return number() !== 0;
      case "f":
        return number();
      case "s":
        return text();
      case "d":
        return new ARRAYS[text() as keyof typeof ARRAYS](bytes().slice().buffer);
      case "a":
        return several(value);
      case "t":
        return Object.fromEntries(several(() => [text(), value()]));
      default:
        return undefined;
    }
  };
  return value();
}
