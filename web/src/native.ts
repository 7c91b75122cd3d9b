// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Address, Handle, Reply } from "./message.js";

/** What a call that failed leaves. */
export interface Failure {
  /** For programs. */
  readonly code: "io" | "bad-input" | "unsupported" | "limit" | "invalid-argument" | "no-solution";
  /** For people. */
  readonly message: string;
}

export interface Exports {
  failure_take(): Reply<Failure>;
  message_bytes(message: Address<"std::string">): Address<"char">;
  message_create(size: number): Address<"std::string">;
  release(handle: Handle<string>): void;
}
