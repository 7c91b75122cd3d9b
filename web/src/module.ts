import { ERROR_CODES, invalid, TarsusError } from "./error.js";
import { Reply } from "./message.js";
import { bytesOf } from "./source.js";

/** What native/bridge.cpp gives every entry. */
export interface Bridge {
  memory: WebAssembly.Memory;
  _initialize(): void;
  request(size: number): number;
  reply(): number;
  release(handle: number): void;
}

/** One instance of a WebAssembly entry. */
export class Module<Exports extends Bridge> {
  private doubles = new Float64Array();
  /** Frees what was dropped without `dispose()`. */
  readonly collector = new FinalizationRegistry<number>((handle) => this.call.release(handle));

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

  send(bytes: Uint8Array): void {
    this.bytes(this.call.request(bytes.length), bytes.length).set(bytes);
  }

  reply(): Reply {
    return new Reply(this.call.memory.buffer, this.call.reply() >>> 0);
  }

  /** What a call returned or, if that is 0, its error, with the message passed through `reword`. */
  checked(result: number, reword = (message: string) => message): number {
    if (result !== 0) return result;
    const reply = this.reply();
    throw new TarsusError(ERROR_CODES[reply.number()], reword(reply.text()));
  }
}

/** An object in the module's memory. */
export abstract class Resource {
  /** @internal */
  constructor(
    private readonly owner: Module<Bridge>,
    private address: number,
  ) {
    owner.collector.register(this, address, this);
  }

  /** @internal */
  get handle(): number {
    if (this.address === 0) throw invalid("this object has been disposed of");
    return this.address;
  }

  /** Frees its memory now instead of some time after its last use. What was made from it lives on. */
  dispose(): void {
    this.owner.collector.unregister(this);
    this.owner.call.release(this.address);
    this.address = 0;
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

/** Loads on the first call, and again on the next if that failed. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}
