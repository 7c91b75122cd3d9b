import type { Locate } from "./binary.js";
import { TarsusError } from "./error.js";
import { type Bare, Instance, instantiate } from "./instance.js";
import { decode, encode, type Layout, type Reply, type Sent } from "./message.js";
import type { Exports as Shared } from "./native.js";

/** What every entry that passes messages exports. */
export type Bridge = Shared & Bare;

/** An instance that passes messages. */
export class Module<Exports extends Bridge> extends Instance<Exports> {
  private doubles = new Float64Array();

  static async load<Exports extends Bridge>(
    name: string,
    locate: Locate,
    host: WebAssembly.ModuleImports,
  ): Promise<Module<Exports>> {
    return new Module(await instantiate<Exports>(name, locate, host));
  }

  get f64(): Float64Array {
    if (this.doubles.length === 0) this.doubles = new Float64Array(this.call.memory.buffer);
    return this.doubles;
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

  /** What a call returned or, if that is 0, its error. */
  checked<T extends number>(result: T): T {
    if (result !== 0) return result;
    const { code, message } = this.take(this.call.failure_take());
    throw new TarsusError(code, message);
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
