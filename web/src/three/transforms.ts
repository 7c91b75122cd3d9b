// Blends the positions, quaternions and scales of all of a mixer's objects in flat arrays. The rules
// are those of three's PropertyMixer, of which there would otherwise be one for each: a weighted mean
// in the order of the actions, the original value for any weight short of 1, then what is additive.
//
// Most tracks only hold a joint's rest value. While the same actions play on, slots that have nothing
// else are still, and are passed over. Any change is followed by updates that do all slots.

import { type Object3D, Quaternion, type Vector3 } from "three";
import { Turner } from "./euler.js";
import { PROPERTIES, ROTATION, widthOf } from "./tracks.js";

/** A property of an object, by the name of the tracks that drive it. */
export interface Target {
  readonly key: string;
  readonly object: Object3D;
  readonly property: number;
}

interface Slot extends Target {
  readonly value: Vector3 | Quaternion;
  readonly turner: Turner | undefined;
  /** The actions that the mixer knows with it, and how many of them play. */
  known: number;
  playing: number;
}

/** Values for some slots, as pairs of a slot and where its first number is. */
export interface Channels {
  readonly vectors: Int32Array;
  readonly rotations: Int32Array;
}

/** An action's tracks, as far as passing over still slots goes. */
export interface Source {
  /** Its slots in which it may have anything but the original value. */
  movingSlots(): number[];
  divide(moving: ReadonlySet<number>): void;
  /** Blends what it has passed over in this update. */
  catchUp(): void;
}

type Numbers = Float32Array | Float64Array;

// A slot's numbers in `state`: its blend so far, the sums of weights, and the last update's.
const WEIGHT = 4;
const ADDED_WEIGHT = 5;
const LAST_WEIGHT = 6;
const SIZE = 8;
// Those in `rare`: its value before any action played, and the sum of what is additive.
const ADDED = 4;

/** Mixers take turns at one `state`, which so stays in the cache. Its sums of weights are all 0. */
let spare: Float64Array | undefined;
/** The cosine of half the angle within which the approximate slerp is off by under 6 µrad. */
const NEAR = 0.8;

const product = new Float64Array(4);

// three.js declares these for plain arrays only.
type Flat<Rest extends unknown[]> = (
  ...all: [Numbers, number, Numbers, number, Numbers, number, ...Rest]
) => void;
const { slerpFlat: exactSlerp, multiplyQuaternionsFlat: multiply } = Quaternion as unknown as {
  slerpFlat: Flat<[number]>;
  multiplyQuaternionsFlat: Flat<[]>;
};

/** Moves the quaternion at `to` by `t` of the way. The weights are those of docs/format.md. */
function slerp(
  state: Float64Array,
  to: number,
  from: Numbers,
  at: number,
  step: number,
  t: number,
) {
  const ax = state[to];
  const ay = state[to + 1];
  const az = state[to + 2];
  const aw = state[to + 3];
  const bx = from[at];
  const by = from[at + step];
  const bz = from[at + 2 * step];
  const bw = from[at + 3 * step];
  if (ax === bx && ay === by && az === bz && aw === bw) return;
  const cosine = ax * bx + ay * by + az * bz + aw * bw;
  const near = Math.abs(cosine);
  if (near < NEAR) {
    for (let k = 0; k < 4; k++) product[k] = from[at + k * step];
    return exactSlerp(state, to, state, to, product, 0, t);
  }
  const u = 1 - t;
  const f = t * u * (u + 2.5);
  const g = t * u * (t + 2.5);
  const a = u * 4.5 + f + (u * 3 - f) * near;
  const b = (t * 4.5 + g + (t * 3 - g) * near) * (cosine < 0 ? -1 : 1);
  const x = ax * a + bx * b;
  const y = ay * a + by * b;
  const z = az * a + bz * b;
  const w = aw * a + bw * b;
  const scale = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
  state[to] = x * scale;
  state[to + 1] = y * scale;
  state[to + 2] = z * scale;
  state[to + 3] = w * scale;
}

function write({ object, value, turner }: Slot, from: Float64Array, at: number): void {
  if (turner) turner.set(from[at], from[at + 1], from[at + 2], from[at + 3]);
  else (value as Vector3).set(from[at], from[at + 1], from[at + 2]);
  object.matrixWorldNeedsUpdate = true;
}

function grown(old: Float64Array, length: number): Float64Array<ArrayBuffer> {
  const next = new Float64Array(length);
  next.set(old);
  return next;
}

export class Transforms {
  private readonly slots: (Slot | undefined)[] = [];
  private readonly free: number[] = [];
  private readonly byKey = new Map<string, number>();
  /** Only during an update, in which a listener may update another mixer. */
  private state: Float64Array | undefined;
  /** Four numbers for each slot. */
  private written = new Float64Array();
  private rare = new Float64Array();
  /** The slots to write, or nothing while that list is out of date. */
  private active: Uint32Array | undefined;
  /** How many more updates do all slots. */
  private wholeUpdates = 0;
  /** Of the actions that play. */
  sources: readonly Source[] = [];

  get isWhole(): boolean {
    return this.wholeUpdates > 0;
  }

  /** Has this update, or the next, do all slots, and the one after it too. */
  unsettle(): void {
    if (!this.isWhole) {
      if (this.state) for (const source of this.sources) source.catchUp();
      this.active = undefined;
    }
    this.wholeUpdates = 2;
  }

  /** Whether a number, as a single float, is the one that a slot had before any action played. */
  isOriginal(index: number, part: number, number: number): boolean {
    const original = this.rare[SIZE * index + part];
    return Math.abs(number - original) <= 1e-6 * Math.max(Math.abs(original), 1e-3);
  }

  /** The target of a slot that is known. */
  find(key: string): Target | undefined {
    return this.slots[this.byKey.get(key) ?? -1];
  }

  /** The slot of a target, until it has been forgotten as often. */
  know({ key, object, property }: Target): number {
    let index = this.byKey.get(key);
    if (index === undefined) {
      index = this.free.pop() ?? this.slots.length;
      const value = object[PROPERTIES[property]];
      const turner = property === ROTATION ? Turner.of(object) : undefined;
      this.slots[index] = { key, object, property, value, turner, known: 0, playing: 0 };
      this.byKey.set(key, index);
      if (SIZE * index >= this.rare.length) this.grow();
    }
    this.slotAt(index).known++;
    return index;
  }

  forget(index: number): void {
    const slot = this.slotAt(index);
    if (--slot.known > 0) return;
    this.byKey.delete(slot.key);
    this.slots[index] = undefined;
    this.free.push(index);
  }

  start(index: number): void {
    const slot = this.slotAt(index);
    if (slot.playing++ > 0) return;
    this.state?.fill(0, SIZE * index, SIZE * (index + 1));
    const original = slot.value.toArray() as number[];
    this.rare.set(original, SIZE * index);
    this.written.fill(0, 4 * index, 4 * index + 4).set(original, 4 * index);
    this.active = undefined;
  }

  stop(index: number): void {
    const slot = this.slotAt(index);
    if (--slot.playing > 0) return;
    slot.value.fromArray(this.rare, SIZE * index);
    slot.object.matrixWorldNeedsUpdate = true;
    this.active = undefined;
  }

  /** The sum of the weights that were blended in the update that has just ended. */
  weightOn(index: number): number {
    return spare?.[SIZE * index + LAST_WEIGHT] ?? 0;
  }

  /** `step` is how far apart the numbers of one value are. */
  blend({ vectors, rotations }: Channels, from: Numbers, step: number, weight: number): void {
    const state = this.borrow();
    for (let i = 0; i < vectors.length; i += 2) {
      const to = SIZE * vectors[i];
      const at = vectors[i + 1];
      const before = state[to + WEIGHT];
      state[to + WEIGHT] = before + weight;
      if (before === 0) {
        state[to] = from[at];
        state[to + 1] = from[at + step];
        state[to + 2] = from[at + 2 * step];
        state[to + 3] = 0;
      } else {
        const t = weight / (before + weight);
        state[to] += (from[at] - state[to]) * t;
        state[to + 1] += (from[at + step] - state[to + 1]) * t;
        state[to + 2] += (from[at + 2 * step] - state[to + 2]) * t;
      }
    }
    for (let i = 0; i < rotations.length; i += 2) {
      const to = SIZE * rotations[i];
      const at = rotations[i + 1];
      const before = state[to + WEIGHT];
      state[to + WEIGHT] = before + weight;
      if (before === 0) {
        state[to] = from[at];
        state[to + 1] = from[at + step];
        state[to + 2] = from[at + 2 * step];
        state[to + 3] = from[at + 3 * step];
      } else {
        slerp(state, to, from, at, step, weight / (before + weight));
      }
    }
  }

  add({ vectors, rotations }: Channels, from: Numbers, step: number, weight: number): void {
    const [state, rare] = [this.borrow(), this.rare];
    for (let i = 0; i < vectors.length; i += 2) {
      const to = SIZE * vectors[i] + ADDED;
      if (state[to - ADDED + ADDED_WEIGHT] === 0) rare.fill(0, to, to + 3);
      state[to - ADDED + ADDED_WEIGHT] += weight;
      for (let k = 0; k < 3; k++) rare[to + k] += from[vectors[i + 1] + k * step] * weight;
    }
    for (let i = 0; i < rotations.length; i += 2) {
      const to = SIZE * rotations[i] + ADDED;
      if (state[to - ADDED + ADDED_WEIGHT] === 0) rare.fill(0, to, to + 3)[to + 3] = 1;
      state[to - ADDED + ADDED_WEIGHT] += weight;
      for (let k = 0; k < 4; k++) product[k] = from[rotations[i + 1] + k * step];
      multiply(product, 0, rare, to, product, 0);
      // An additive weight may be past 1, where the approximation does not hold.
      exactSlerp(rare, to, rare, to, product, 0, weight);
    }
  }

  /** Undoes what the user has set, for tracks that move by less than the archive holds. */
  reclaim(indices: readonly number[]): void {
    const { written } = this;
    for (let i = 0; i < indices.length; i++) {
      const slot = this.slots[indices[i]];
      if (!slot?.playing) continue;
      const { x, y, z } = slot.value;
      const at = 4 * indices[i];
      if (x !== written[at] || y !== written[at + 1] || z !== written[at + 2])
        write(slot, written, at);
    }
  }

  /** Writes each value that differs from the last update's. The others stay the user's. */
  apply(): void {
    const { written } = this;
    const state = this.borrow();
    const active = (this.active ??= this.list(state));
    for (let i = 0; i < active.length; i++) {
      const at = SIZE * active[i];
      if (state[at + WEIGHT] < 1 || state[at + ADDED_WEIGHT] > 0) this.complete(state, active[i]);
      state[at + LAST_WEIGHT] = state[at + WEIGHT];
      state[at + WEIGHT] = 0;
      const x = state[at];
      const y = state[at + 1];
      const z = state[at + 2];
      const w = state[at + 3];
      const last = 4 * active[i];
      if (x === written[last] && y === written[last + 1] && z === written[last + 2]) {
        if (w === written[last + 3]) continue;
      }
      written[last] = x;
      written[last + 1] = y;
      written[last + 2] = z;
      written[last + 3] = w;
      write(this.slotAt(active[i]), written, last);
    }
    spare = state;
    this.state = undefined;
    if (!this.isWhole || --this.wholeUpdates > 0) return;
    const moving = new Set(this.sources.flatMap((source) => source.movingSlots()));
    for (const source of this.sources) source.divide(moving);
    this.active = Uint32Array.from(moving);
  }

  private list(state: Float64Array): Uint32Array {
    const playing: number[] = [];
    this.slots.forEach((slot, index) => {
      if (slot?.playing) playing.push(index);
      // An action that its own listener has stopped is still blended once.
      else state.fill(0, SIZE * index, SIZE * (index + 1));
    });
    return Uint32Array.from(playing);
  }

  private borrow(): Float64Array {
    if (!this.state) [this.state, spare] = [spare ?? new Float64Array(), undefined];
    if (this.state.length < this.rare.length) this.state = grown(this.state, this.rare.length);
    return this.state;
  }

  private complete(state: Float64Array, index: number): void {
    const { rare } = this;
    const { property } = this.slotAt(index);
    const at = SIZE * index;
    const weight = state[at + WEIGHT];
    if (weight === 0) {
      for (let k = 0; k < 4; k++) state[at + k] = k < widthOf(property) ? rare[at + k] : 0;
    } else if (weight < 1 && property === ROTATION) {
      slerp(state, at, rare, at, 1, 1 - weight);
    } else if (weight < 1) {
      for (let k = 0; k < 3; k++) state[at + k] += (rare[at + k] - state[at + k]) * (1 - weight);
    }
    if (state[at + ADDED_WEIGHT] === 0) return;
    state[at + ADDED_WEIGHT] = 0;
    if (property === ROTATION) multiply(state, at, state, at, rare, at + ADDED);
    else for (let k = 0; k < 3; k++) state[at + k] += rare[at + ADDED + k];
  }

  private slotAt(index: number): Slot {
    return this.slots[index] as Slot;
  }

  private grow(): void {
    this.rare = grown(this.rare, 2 * this.rare.length + 16 * SIZE);
    this.written = grown(this.written, this.rare.length / 2);
  }
}
