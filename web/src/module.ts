import { invalid, TarsusError } from "./error.js";
import { decode, encode, type Handle, type Layout, type Reply, type Sent } from "./message.js";
import type { Exports as Shared } from "./native.js";
import { bytesOf } from "./source.js";

/** What every entry exports. */
export interface Bridge extends Shared {
  memory: WebAssembly.Memory;
  _initialize(): void;
}

/** One instance of a WebAssembly entry. */
export class Module<Exports extends Bridge> {
  private doubles = new Float64Array();
  /** Frees what was dropped without `dispose()`. */
  readonly collector = new FinalizationRegistry<Handle<string>>((handle) =>
    this.call.release(handle),
  );

  private constructor(readonly call: Exports) {}

  static async load<Exports extends Bridge>(
    url: URL,
    host: WebAssembly.ModuleImports,
  ): Promise<Module<Exports>> {
    const { instance } = await WebAssembly.instantiate((await bytesOf(url)) as BufferSource, {
      host,
    });
    const module = new Module(instance.exports as unknown as Exports);
    module.call._initialize();
    return module;
  }

  /** All of memory. Growth detaches a view, which then has no length. */
  get f64(): Float64Array {
    if (this.doubles.length === 0) this.doubles = new Float64Array(this.call.memory.buffer);
    return this.doubles;
  }

  bytes(address: number, size: number): Uint8Array {
    return new Uint8Array(this.call.memory.buffer, address >>> 0, size);
  }

  /** Copies a value into the module, for one call. `name` starts the path in an error. */
  send<T>(value: T, name = "options"): Sent<T> {
    let message = 0;
    encode(value, name, (size) => {
      const made = this.call.message_create(size);
      message = made;
      return this.bytes(this.call.message_bytes(made), size);
    });
    return message as Sent<T>;
  }

  /** What a call replied, or its error. */
  take<T>(reply: Reply<T>): T {
    return decode(this.call.memory.buffer, this.checked(reply) >>> 0) as T;
  }

  /** What a call returned or, if that is 0, its error, with `place` before the message. */
  checked<T extends number>(result: T, place = ""): T {
    if (result !== 0) return result;
    const { code, message } = this.take(this.call.failure_take());
    throw new TarsusError(code, place + message);
  }
}

/** An object in the module's memory. */
export abstract class Resource<Name extends string> {
  private address: Handle<Name> | undefined;

  /** @internal */
  constructor(
    private readonly owner: Module<Bridge>,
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

/**
 * Floats of the module, copied into an array of their own. A view straight into its memory would
 * go blank in the user's hands whenever that grew.
 */
export class Readout {
  readonly values: Float32Array;
  private source: Float32Array = new Float32Array();

  constructor(
    private readonly owner: Module<Bridge>,
    private readonly address: number,
    size: number,
    /** Its buffer is padded to a multiple of this many floats. */
    grain = 1,
  ) {
    this.values = new Float32Array(Math.ceil(size / grain) * grain).subarray(0, size);
  }

  /** Copies the first `length` of them. Makes no garbage while that stays the same. */
  refresh(length = this.values.length): Float32Array {
    if (length === 0) return this.values;
    if (this.source.length !== length) {
      this.source = new Float32Array(this.owner.call.memory.buffer, this.address >>> 0, length);
    }
    this.values.set(this.source);
    return this.values;
  }
}

/** The same for a record of doubles, whose arrays and getters have the names of its fields. */
export class Live<T> {
  readonly record: T;
  private readonly copies: { from: number; to: Float64Array }[] = [];

  constructor(
    private readonly owner: Module<Bridge>,
    layout: Layout<T>,
  ) {
    const record = {};
    for (const [name, field] of Object.entries<Layout<T>[keyof T]>(layout)) {
      const to = new Float64Array(field.size);
      this.copies.push({ from: field.address >>> 3, to });
      let get: () => unknown = () => to[0];
      if (field.isBoolean) get = () => to[0] !== 0;
      if (field.isIndex) get = () => (to[0] < 0 ? undefined : to[0]);
      Object.defineProperty(record, name, {
        enumerable: true,
        ...(field.isArray ? { value: to } : { get }),
      });
    }
    this.record = record as T;
  }

  /** Makes no garbage. */
  refresh(): T {
    const memory = this.owner.f64;
    for (const { from, to } of this.copies) {
      for (let i = 0; i < to.length; i++) to[i] = memory[from + i];
    }
    return this.record;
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
