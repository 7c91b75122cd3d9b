import { type KeyframeTrack, type Object3D, PropertyBinding } from "three";
import { LANES } from "../clips/sampler.js";
import type { ActionInternals, Binding, TrackInternals } from "./internals.js";
import {
  type Origin,
  intactOriginOf,
  type PackedClip,
  PROPERTIES,
  ROTATION,
  widthOf,
} from "./tracks.js";
import type { Channels, Source, Target, Transforms } from "./transforms.js";

interface Entry {
  target: Target;
  slot: number;
  /** While it plays from its archive. */
  origin: Origin | undefined;
}

/** The entries that play from one clip of an archive. */
interface Group {
  moving: Channels;
  still: Channels;
  /** The slots of those that vary. */
  varying: number[];
  clip: PackedClip;
  decodedCount: number;
}

/** Stands beside an interpolant that three.js evaluates, and whose result the feed takes. */
class Bystander implements Binding {
  // The mixer keeps no books on a binding whose counts never reach 0.
  useCount = Infinity;
  referenceCount = Infinity;
  accumulate(): void {}
  accumulateAdditive(): void {}
}

const NAME = /^(.*)\.(position|quaternion|scale)$/;

/** What a track moves, if that is the whole position, quaternion or scale of one object. */
function targetOf(track: KeyframeTrack, root: Object3D, known: Transforms): Target | undefined {
  if (!root.isObject3D || !NAME.test(track.name)) return undefined;
  const { nodeName, objectName, propertyName } = PropertyBinding.parseTrackName(track.name);
  const property = PROPERTIES.findIndex((name) => name === propertyName);
  const key = `${root.uuid} ${track.name}`;
  const object = (known.find(key)?.object ?? PropertyBinding.findNode(root, nodeName)) as Object3D;
  const fits =
    !objectName &&
    (track.ValueTypeName === "quaternion") === (property === ROTATION) &&
    (intactOriginOf(track)?.width ?? track.getValueSize()) === widthOf(property);
  return fits && object?.isObject3D ? { key, object, property } : undefined;
}

function channelsOf(entries: readonly Entry[], isTaken: (entry: Entry) => boolean): Channels {
  const [vectors, rotations]: number[][] = [[], []];
  entries.forEach((entry, i) => {
    const { origin, slot, target } = entry;
    const list = target.property === ROTATION ? rotations : vectors;
    if (isTaken(entry)) list.push(slot, origin ? (origin.place as number) : 4 * i);
  });
  return { vectors: Int32Array.from(vectors), rotations: Int32Array.from(rotations) };
}

/**
 * Feeds the transforms of one action's clip to its mixer. To three.js it is one more track: an
 * interpolant that is told the time, and a binding that is told the weight.
 */
export class Feed implements Binding, Source {
  useCount = Infinity;
  referenceCount = Infinity;
  /** The tracks that are left to three.js. */
  readonly others: KeyframeTrack[] = [];
  private readonly entries: Entry[] = [];
  private readonly tracks: KeyframeTrack[] = [];
  private action: ActionInternals | undefined;
  private groups: Group[] = [];
  private plain = channelsOf([], Boolean);
  /** Four numbers for each entry, of which the plain ones are used. */
  private results: Float64Array | undefined;
  private time = 0;
  /** With which it has passed over its still slots in this update. */
  private weight = 0;

  constructor(
    private readonly transforms: Transforms,
    tracks: readonly KeyframeTrack[],
    root: Object3D,
  ) {
    for (const track of tracks) {
      const target = targetOf(track, root, transforms);
      (target ? this.tracks : this.others).push(track);
      if (target) this.entries.push({ target, slot: -1, origin: intactOriginOf(track) });
    }
  }

  attach(action: ActionInternals): void {
    this.action = action;
    action._interpolants.push(this);
    action._propertyBindings[this.others.length] = this;
    this.entries.forEach(({ origin }, i) => origin ?? this.interpolate(this.tracks[i], i));
  }

  know(): void {
    for (const entry of this.entries) entry.slot = this.transforms.know(entry.target);
    this.divide();
  }

  /** Of all actions together, in the last update, on what its first track moves. */
  get weightOnFirst(): number {
    return this.entries.length > 0 ? this.transforms.weightOn(this.entries[0].slot) : 0;
  }

  /** Tells the transforms of each of its slots. */
  tell(what: "start" | "stop" | "forget"): void {
    for (const { slot } of this.entries) this.transforms[what](slot);
  }

  /** Before an update. Notices keys that were touched, and so perhaps edited, since the last. */
  refresh(): void {
    const { groups } = this;
    this.weight = 0;
    for (let i = 0; i < groups.length; i++) {
      if (groups[i].decodedCount !== groups[i].clip.decodedCount) {
        this.transforms.unsettle();
        return this.divide();
      }
    }
  }

  movingSlots(): number[] {
    const isStill = ({ origin, slot }: Entry) =>
      origin &&
      !origin.decoded &&
      [0, 1, 2, origin.width - 1].every((part) =>
        this.transforms.isOriginal(
          slot,
          part,
          origin.clip.constantAt(+origin.place + LANES * part),
        ),
      );
    // The first is always blended, for its sum of weights.
    return this.entries.filter((entry, i) => i === 0 || !isStill(entry)).map(({ slot }) => slot);
  }

  evaluate(time: number): void {
    const { groups } = this;
    for (let i = 0; time !== this.time && i < groups.length; i++)
      this.transforms.reclaim(groups[i].varying);
    this.time = time;
  }

  accumulate(_: number, weight: number): void {
    const { groups, transforms, results } = this;
    for (let i = 0; i < groups.length; i++) {
      const { moving, still, clip } = groups[i];
      const pose = clip.sampler.sample(clip.index, this.time);
      transforms.blend(moving, pose, LANES, weight);
      if (transforms.isWhole) transforms.blend(still, pose, LANES, weight);
      else this.weight = weight;
    }
    if (results) transforms.blend(this.plain, results, 1, weight);
  }

  catchUp(): void {
    for (const { still, clip } of this.weight > 0 ? this.groups : [])
      this.transforms.blend(still, clip.sampler.sample(clip.index, 0), LANES, this.weight);
  }

  accumulateAdditive(weight: number): void {
    const { groups, transforms, results } = this;
    transforms.unsettle();
    for (const { moving, still, clip } of groups) {
      const pose = clip.sampler.sample(clip.index, this.time);
      transforms.add(moving, pose, LANES, weight);
      transforms.add(still, pose, LANES, weight);
    }
    if (results) transforms.add(this.plain, results, 1, weight);
  }

  /** Sorts its entries by where their values come from, and by whether their slots move. */
  divide(moving?: ReadonlySet<number>): void {
    const { entries } = this;
    entries.forEach((entry, i) => {
      if (!entry.origin?.decoded) return;
      this.interpolate(entry.origin.decoded, i);
      entry.origin = undefined;
    });
    const clips = new Set(entries.flatMap(({ origin }) => origin?.clip ?? []));
    this.plain = channelsOf(entries, ({ origin }) => !origin);
    this.groups = [...clips].map((clip) => {
      const those = (moves: boolean) =>
        channelsOf(
          entries,
          ({ origin, slot }) => origin?.clip === clip && !!moving?.has(slot) === moves,
        );
      const varying = entries.flatMap(({ origin, slot }) =>
        origin?.clip === clip && origin.varies ? slot : [],
      );
      return {
        moving: those(true),
        still: those(false),
        varying,
        clip,
        decodedCount: clip.decodedCount,
      };
    });
  }

  /** Has three.js evaluate an entry's track, just before it comes to the feed. */
  private interpolate(track: KeyframeTrack, entry: number): void {
    const action = this.action as ActionInternals;
    this.results ??= new Float64Array(4 * this.entries.length);
    const result = this.results.subarray(4 * entry, 4 * entry + track.getValueSize());
    const interpolant = (track as unknown as TrackInternals).createInterpolant(result);
    interpolant.settings = action._interpolantSettings;
    action._interpolants.splice(-1, 0, interpolant);
    action._propertyBindings.splice(-1, 0, new Bystander());
  }
}
