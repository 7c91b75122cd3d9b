import { binaryOf, type Locate } from "./binary.js";
import { invalid } from "./error.js";
import type { Handle } from "./message.js";
import type { Exports as Shared } from "./native.js";

/** What every entry exports. */
export interface Bare extends Pick<Shared, "release"> {
  memory: WebAssembly.Memory;
  _initialize(): void;
}

export async function instantiate<Exports extends Bare>(
  name: string,
  locate: Locate,
  host: WebAssembly.ModuleImports,
): Promise<Exports> {
  const bytes = (await binaryOf(name, locate)) as BufferSource;
  const call = (await WebAssembly.instantiate(bytes, { host })).instance
    .exports as unknown as Exports;
  call._initialize();
  return call;
}

/** One instance of a WebAssembly entry. */
export class Instance<Exports extends Bare> {
  private floats = new Float32Array();
  /** Frees what was dropped without `dispose()`. */
  readonly collector = new FinalizationRegistry<Handle<string>>((handle) =>
    this.call.release(handle),
  );

  constructor(readonly call: Exports) {}

  /** All of memory. Growth detaches a view, which then has no length. */
  get f32(): Float32Array {
    if (this.floats.length === 0) this.floats = new Float32Array(this.call.memory.buffer);
    return this.floats;
  }

  bytes(address: number, size: number): Uint8Array {
    return new Uint8Array(this.call.memory.buffer, address >>> 0, size);
  }
}

/** An object in the module's memory. */
export abstract class Resource<Name extends string> {
  private address: Handle<Name> | undefined;

  /** @internal */
  constructor(
    private readonly owner: Instance<Bare>,
    address: Handle<Name>,
  ) {
    this.address = address;
    owner.collector.register(this, address, this);
  }

  /** @internal */
  get handle(): Handle<Name> {
    if (this.address === undefined) throw invalid("this object has been disposed of");
    return this.address;
  }

  /** Frees its memory now instead of some time after its last use. What was made from it lives on. */
  dispose(): void {
    this.owner.collector.unregister(this);
    if (this.address !== undefined) this.owner.call.release(this.address);
    this.address = undefined;
  }
}

/** Loads on the first call, and again on the next if that failed. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}
