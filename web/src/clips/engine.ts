import { type Bare, Instance, instantiate, once } from "../instance.js";
import { type Address, decodeText } from "../message.js";
import type { Exports } from "./native.js";

/** The small entry for clips, or the runtime, which has its exports too. */
export type ClipEngine = Instance<Exports & Bare>;

const locate = () =>
  import.meta.env?.PROD || import.meta.webpack
    ? new URL("../clips.wasm", import.meta.url)
    : import("../clips.hex.js");

export const loadClipEngine = once(
  async (): Promise<ClipEngine> => new Instance(await instantiate("clips", locate, {})),
);

export function textAt({ call }: ClipEngine, text: Address<"std::string_view">): string {
  return decodeText(call.memory.buffer, call.text_data(text) >>> 0, call.text_size(text));
}
