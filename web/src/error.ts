import type { Failure } from "./native.js";

export type ErrorCode = Failure["code"];

/** Programs branch on the code; people read the message. */
export class TarsusError extends Error {
  override readonly name = "TarsusError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function invalid(message: string): TarsusError {
  return new TarsusError("invalid-argument", message);
}

/** For callers without types: a wrong object would be read as another kind in the module's memory. */
export function expectA<T>(value: T, type: { prototype: T }, sentence: string): T {
  if (Object.prototype.isPrototypeOf.call(type.prototype, value as object)) return value;
  throw invalid(value instanceof Promise ? `${sentence}; await it first` : sentence);
}

/** The index of a name, or an error that lists some of those that there are. */
export function indexOfName(names: readonly string[], name: string, kind: string): number {
  const index = names.indexOf(name);
  if (index >= 0) return index;
  const some = names.slice(0, 12).map((other) => `'${other}'`);
  const more = names.length > 12 ? ` and ${names.length - 12} more` : "";
  throw invalid(`no ${kind} is named '${name}'; there are ${some.join(", ") || "none"}${more}`);
}
