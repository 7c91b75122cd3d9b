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

/** Where the keys of a track that may not have been decoded come from. */
export interface Origin {
  clip: PackedClip;
  /** Of a joint's property: its place in the sampler's pose. Of morph weights: their tracks. */
  readonly place: number | readonly number[];
  readonly width: number;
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

export const packedClips = new WeakMap<AnimationClip, PackedClip>();
const lazyPrototypes = new Map<TrackType, KeyframeTrack>();

function valuesOf({ clip, place, width }: Origin): Float32Array {
  const { sampler, index, keys } = clip;
  const values = new Float32Array(width * keys.samples.length);
  keys.samples.forEach((time, key) => {
    const isJoint = typeof place === "number";
    const numbers = isJoint ? sampler.sample(index, time) : sampler.sampleTracks(index, time);
    for (let i = 0; i < width; i++)
      values[width * key + i] = numbers[isJoint ? place + LANES * i : place[i]] ?? 0;
  });
  return values;
}

/** From here on it is a track like any other. */
function decode(track: LazyTrack): KeyframeTrack {
  const origin = track[ORIGIN];
  const Type = track.constructor as TrackType;
  const decoded = new Type(track.name, origin.clip.keys.times.slice(), valuesOf(origin));
  origin.decoded = decoded;
  origin.clip.decodedCount++;
  Object.setPrototypeOf(track, Type.prototype as object);
  return Object.assign(track, { times: decoded.times, values: decoded.values });
}

function lazyPrototypeOf(Type: TrackType): KeyframeTrack {
  const keysNamed = (name: "times" | "values"): PropertyDescriptor & ThisType<LazyTrack> => ({
    get() {
      return decode(this)[name];
    },
    set(given: Float32Array) {
      decode(this)[name] = given;
    },
  });
  const prototype =
    lazyPrototypes.get(Type) ??
    (Object.create(Type.prototype as object, {
      times: keysNamed("times"),
      values: keysNamed("values"),
      clone: {
        writable: true,
        value(this: LazyTrack) {
          const copy = Object.create(prototype) as LazyTrack;
          return Object.assign(copy, this, { [ORIGIN]: { ...this[ORIGIN] } });
        },
      },
    }) as KeyframeTrack);
  lazyPrototypes.set(Type, prototype);
  return prototype;
}

function lazyTrack(Type: TrackType, name: string, origin: Origin): KeyframeTrack {
  const track = Object.create(lazyPrototypeOf(Type)) as LazyTrack;
  track.name = name;
  track[ORIGIN] = origin;
  return track.setInterpolation(track.DefaultInterpolation);
}

/** Its origin, while it is just as the archive has it. */
export function originOf(track: KeyframeTrack): Origin | undefined {
  const origin = (track as Partial<LazyTrack>)[ORIGIN];
  const isIntact =
    origin && !origin.decoded && track.getInterpolation() === track.DefaultInterpolation;
  return isIntact ? origin : undefined;
}

/** The archive's clip that this one is, or has some untouched tracks of. */
export function packedClipOf(clip: AnimationClip): PackedClip | undefined {
  return packedClips.get(clip) ?? clip.tracks.map(originOf).find(Boolean)?.clip;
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

/** Gives `clip` the tracks and the duration of an archive's clip. */
export function fill(clip: AnimationClip, packed: PackedClip): AnimationClip {
  const { sampler, index, targets } = packed;
  const isAdditive = sampler.engine.call.clip_is_additive(sampler.handle, index) === 1;
  targets.joints.forEach((prefix, joint) =>
    PROPERTIES.forEach((name, property) => {
      if (prefix === undefined || !sampler.isKeyed(index, joint, property)) return;
      const Type = property === ROTATION ? QuaternionKeyframeTrack : VectorKeyframeTrack;
      const place = sampler.placeOf(joint, property);
      const origin = { clip: packed, place, width: widthOf(property) };
      const track = lazyTrack(Type, `${prefix}.${name}`, origin);
      if (isAdditive && name === "scale") addScale(track, place, sampler);
      clip.tracks.push(track);
    }),
  );

  const names = sampler.tracksOf(index);
  for (const { name, tracks } of targets.morphs) {
    const places = tracks.map((some) => names.findIndex((track) => some.includes(track)));
    const add = (part: string, place: number[]) => {
      const origin = { clip: packed, place, width: place.length };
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
