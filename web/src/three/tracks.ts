// An archive's clip as an AnimationClip whose tracks decode when their keys are first touched.

import {
  AdditiveAnimationBlendMode,
  type AnimationClip,
  type KeyframeTrack,
  NumberKeyframeTrack,
  type Object3D,
  QuaternionKeyframeTrack,
  VectorKeyframeTrack,
} from "three";
import { type ClipEvent, type Keys, LANES, type Sampler } from "../clips/sampler.js";
import type { Travel } from "./progress.js";

/** In the order of a sampler's. */
export const PROPERTIES = ["position", "quaternion", "scale"] as const;
export const ROTATION = 1;

export const widthOf = (property: number): number => (property === ROTATION ? 4 : 3);

/** The morph weights of one mesh: for each, the float tracks that may drive it. */
export interface MorphTargets {
  name: string;
  tracks: readonly (readonly string[])[];
}

/** What a track's name starts with: for each joint that the model has, and for each morphed mesh. */
export interface Targets {
  joints: readonly (string | undefined)[];
  morphs: readonly MorphTargets[];
}

/** One clip of an archive, on a model. */
export class PackedClip {
  readonly events: readonly ClipEvent[];
  /** If it plays on the spot: how it travels, and the first track of its topmost joint. */
  path: { travel: Travel; track: string } | undefined;
  /** How many of its tracks have been decoded. */
  decodedCount = 0;
  private schedule: Keys | undefined;
  private constants: ((place: number) => number) | undefined;

  constructor(
    readonly sampler: Sampler,
    readonly index: number,
    readonly targets: Targets,
  ) {
    this.events = sampler.eventsOf(index);
  }

  get keys(): Keys {
    return (this.schedule ??= this.sampler.keysOf(this.index));
  }

  /** The number that it always has at a place of the pose, or NaN. */
  constantAt(place: number): number {
    return (this.constants ??= this.sampler.constantsOf(this.index, this.keys.samples))(place);
  }
}

/** A time of a track is `rate` times that of the archive's clip, plus `start`. */
export interface Timing {
  rate: number;
  start: number;
}

/** Where the keys of a track come from. */
export interface Origin extends Timing {
  clip: PackedClip;
  /** Of a joint's property: its place in the sampler's pose. Of morph weights: their tracks. */
  readonly place: number | readonly number[];
  readonly width: number;
  /** Whether three.js would write the source's track in each frame, over what the user has set. */
  readonly varies: boolean;
  /** Once the keys have been touched, a track that shares them. */
  decoded?: KeyframeTrack;
}

const ORIGIN = Symbol("origin");
type LazyTrack = KeyframeTrack & { [ORIGIN]: Origin };
type TrackType = new (
  name: string,
  times: ArrayLike<number>,
  values: ArrayLike<number>,
) => KeyframeTrack;

const packedClips = new WeakMap<AnimationClip, PackedClip>();
const lazyPrototypes = new Map<TrackType, KeyframeTrack>();

function valuesOf({ clip, place, width, varies }: Origin): Float32Array {
  const { sampler, index, keys } = clip;
  const values = new Float32Array(width * keys.samples.length);
  keys.samples.forEach((time, key) => {
    const isJoint = typeof place === "number";
    const numbers = isJoint ? sampler.sample(index, time) : sampler.sampleTracks(index, time);
    for (let i = 0; i < width; i++)
      values[width * key + i] = numbers[isJoint ? place + LANES * i : place[i]] ?? 0;
    // Differs from the key before in its last bit at least, as the source did, to be written too.
    // A zero is the last choice, since it may be what makes a blend of half turns go one way.
    const at = width * key + ([0, 1, 2].find((i) => values[width * key + i]) ?? 0);
    if (varies && values[at] === values[at - width]) values[at] += 1e-7 * (values[at] || 1e-7);
  });
  return values;
}

/** From here on it has keys of its own, as any other track. */
function decode(track: LazyTrack): KeyframeTrack {
  const origin = track[ORIGIN];
  const Type = track.constructor as TrackType;
  origin.decoded = new Type(track.name, origin.clip.keys.times.slice(), valuesOf(origin));
  origin.clip.decodedCount++;
  const { times, values } = Object.getOwnPropertyDescriptors(origin.decoded);
  return Object.defineProperties(track, { times, values });
}

function lazyPrototypeOf(Type: TrackType): KeyframeTrack {
  const known = lazyPrototypes.get(Type);
  if (known) return known;
  const plain = Type.prototype as KeyframeTrack;
  const members: Partial<KeyframeTrack> & ThisType<LazyTrack> = {
    get times() {
      return decode(this).times;
    },
    set times(given) {
      decode(this).times = given;
    },
    get values() {
      return decode(this).values;
    },
    set values(given) {
      decode(this).values = given;
    },
    clone() {
      const origin = this[ORIGIN];
      const copy = origin.decoded ? plain.clone.call(this) : this;
      return Object.setPrototypeOf({ ...copy, [ORIGIN]: { ...origin } }, members) as LazyTrack;
    },
    // The clip's events and root motion follow these two, and so `subclip`.
    shift(seconds) {
      this[ORIGIN].start += seconds;
      return plain.shift.call(this, seconds);
    },
    scale(factor) {
      this[ORIGIN].start *= factor;
      this[ORIGIN].rate *= factor;
      return plain.scale.call(this, factor);
    },
  };
  lazyPrototypes.set(Type, Object.setPrototypeOf(members, plain) as KeyframeTrack);
  return members as KeyframeTrack;
}

function lazyTrack(
  Type: TrackType,
  name: string,
  origin: Omit<Origin, keyof Timing>,
): KeyframeTrack {
  const track = Object.create(lazyPrototypeOf(Type)) as LazyTrack;
  track.name = name;
  track[ORIGIN] = { ...origin, rate: 1, start: 0 };
  return track.setInterpolation(track.DefaultInterpolation);
}

export function originOf(track: KeyframeTrack): Origin | undefined {
  return (track as Partial<LazyTrack>)[ORIGIN];
}

/** Its origin, while it is just as the archive has it. */
export function intactOriginOf(track: KeyframeTrack): Origin | undefined {
  const origin = originOf(track);
  const isIntact = !origin?.decoded && track.getInterpolation() === track.DefaultInterpolation;
  return isIntact ? origin : undefined;
}

/** The archive's clip that this one has tracks of, or else was made from. */
export function sourceOf(own: AnimationClip): (Timing & { clip: PackedClip }) | undefined {
  const clip = packedClips.get(own);
  return own.tracks.map(originOf).find(Boolean) ?? (clip && { clip, rate: 1, start: 0 });
}

/** What GLTFLoader starts the names of an object's tracks with. */
export function trackPrefixOf({ name, uuid }: Object3D): string {
  return name || uuid;
}

/** The archive multiplies by an additive scale, and three.js adds it. */
function addScale(track: KeyframeTrack, place: number, sampler: Sampler): void {
  const { values } = track;
  const rest = sampler.rest();
  values.forEach((factor, i) => (values[i] = (factor - 1) * rest[place + LANES * (i % 3)]));
}

/** Gives `clip` the tracks and the duration of an archive's clip. docs/format.md has `variations`. */
export function fill(clip: AnimationClip, packed: PackedClip, variations = ""): AnimationClip {
  const { sampler, index, targets } = packed;
  const isAdditive = sampler.engine.call.clip_is_additive(sampler.handle, index) === 1;
  targets.joints.forEach((prefix, joint) =>
    PROPERTIES.forEach((name, property) => {
      if (prefix === undefined || !sampler.isKeyed(index, joint, property)) return;
      const Type = property === ROTATION ? QuaternionKeyframeTrack : VectorKeyframeTrack;
      const place = sampler.placeOf(joint, property);
      const varies = ((+variations[joint] >> property) & 1) > 0;
      const origin = { clip: packed, place, width: widthOf(property), varies };
      const track = lazyTrack(Type, `${prefix}.${name}`, origin);
      if (isAdditive && name === "scale") addScale(track, place, sampler);
      clip.tracks.push(track);
    }),
  );

  const names = sampler.tracksOf(index);
  for (const { name, tracks } of targets.morphs) {
    const places = tracks.map((some) => names.findIndex((track) => some.includes(track)));
    const add = (part: string, place: number[]) => {
      const origin = { clip: packed, place, width: place.length, varies: false };
      clip.tracks.push(
        lazyTrack(NumberKeyframeTrack, `${name}.morphTargetInfluences${part}`, origin),
      );
    };
    if (!places.includes(-1)) add("", places);
    else places.forEach((place, target) => place >= 0 && add(`[${target}]`, [place]));
  }

  // GLTFLoader's durations are single floats, and ends and loops must fall on the same frames.
  clip.duration = Math.max(clip.duration, Math.fround(sampler.durationOf(index)));
  if (isAdditive) clip.blendMode = AdditiveAnimationBlendMode;
  packedClips.set(clip, packed);
  return clip;
}
