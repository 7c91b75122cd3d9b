import {
  type AnimationAction,
  type AnimationBlendMode,
  AnimationClip,
  AnimationMixer,
  type AnimationMixerEventMap,
  type AnimationObjectGroup,
  type Object3D,
  Vector3,
} from "three";
import type { Archive } from "../runtime/index.js";
import { ArchiveClips } from "./archive-clips.js";
import { flattenBones } from "./bones.js";
import { Feed } from "./feed.js";
import { turn } from "./heading.js";
import type { ActionInternals, MixerInternals } from "./internals.js";
import { Progress, type Step } from "./progress.js";
import { sourceOf } from "./tracks.js";
import { Transforms } from "./transforms.js";

export interface MixerEvents extends AnimationMixerEventMap {
  /** An action with some weight has passed an event of its clip. */
  event: { action: AnimationAction; name: string };
}

type Root = Object3D | AnimationObjectGroup;
/** A clip, or the name of one. */
type Named = AnimationClip | string | { name: string } | null;

const nameOf = (clip: Named) => (typeof clip === "string" ? clip : (clip?.name ?? ""));
const offset = new Vector3();
const base = () => AnimationMixer.prototype as unknown as MixerInternals;

/**
 * An AnimationMixer that plays packed clips straight from their compressed bytes, and blends all
 * transforms in one pass. Its actions are three's own, and any other clip plays as given.
 */
export class Mixer extends AnimationMixer<MixerEvents> {
  /** The root motion of the last update, in the root's own frame and units. */
  readonly rootMotion: Step = { x: 0, y: 0, z: 0, heading: 0 };
  /** Whether it moves its root by that. If not, your physics may. */
  movesRoot = true;
  /** The archive's joints for which `root` has no object, and which therefore move nothing. */
  readonly unbound: readonly string[];
  private readonly own = new WeakMap<Root, ArchiveClips>();
  private readonly transforms = new Transforms();
  private readonly feeds = new WeakMap<AnimationClip, Feed>();
  private readonly progresses = new WeakMap<AnimationAction, Progress>();
  /** Of the actions that play. Replaced on a change, which a listener may make. */
  private playing: readonly Feed[] = [];
  private followed: readonly Progress[] = [];

  /** With an archive, its clips can be asked for by name. Throws if the model does not fit it. */
  constructor(
    root: Root,
    readonly archive?: Archive,
  ) {
    super(root);
    this.unbound = this.clipsOn(root)?.unbound ?? [];
    // The first binding, so that a track for a part of a transform is written after the whole.
    base()._addInactiveBinding.call(this, this.transforms, "", "");
    base()._lendBinding.call(this, this.transforms);
  }

  /** A name that its archive lacks is an error. With no archive, an unknown name gives null. */
  override clipAction(clip: Named, root?: Root, blendMode?: AnimationBlendMode): AnimationAction {
    const on = (root ?? this.getRoot()) as Object3D;
    const found = this.resolve(clip, on) ?? this.clipsOn(on)?.get(nameOf(clip));
    if (!found) return null as unknown as AnimationAction;
    const existing = super.existingAction(found, on);
    if (existing && existing.blendMode === (blendMode ?? found.blendMode)) return existing;

    // three.js gets a view of the clip with only the tracks that the feed leaves to it.
    const feed = new Feed(this.transforms, found.tracks, on);
    const view = Object.create(found, { tracks: { value: feed.others } }) as AnimationClip;
    this.feeds.set(view, feed);
    const action = super.clipAction(view, on, blendMode) as ActionInternals;
    action.getClip = () => found;
    feed.attach(action);

    const source = sourceOf(found);
    const path = source?.clip.path;
    // One that was cut down to the joints below stays where it is.
    const travel = path?.track === found.tracks[0]?.name ? path?.travel : undefined;
    if (source && (travel || source.clip.events.length > 0))
      this.progresses.set(action, new Progress(action, source.clip.events, source, travel));
    return action;
  }

  override existingAction(clip: Named, root?: Root): AnimationAction | null {
    const on = (root ?? this.getRoot()) as Object3D;
    const found = this.resolve(clip, on);
    return found ? super.existingAction(found, on) : null;
  }

  override update(seconds: number): this {
    const { playing, followed, rootMotion: sum } = this;
    for (let i = 0; i < playing.length; i++) playing[i].refresh();
    super.update(seconds);
    sum.x = sum.y = sum.z = sum.heading = 0;
    if (followed.length > 0) this.report(followed);
    return this;
  }

  /** Stops and forgets every action. An archive is the caller's. */
  dispose(): void {
    for (const action of [...(this as unknown as MixerInternals)._actions])
      this.uncacheClip(action.getClip());
  }

  /** @internal */
  _bindAction(action: ActionInternals): void {
    // With no prototype: on another root, other tracks may have been left to three.js.
    base()._bindAction.call(this, action, null);
    this.feeds.get(action._clip)?.know();
    flattenBones(action.getRoot());
  }

  /** @internal */
  _removeInactiveBindingsForAction(action: ActionInternals): void {
    base()._removeInactiveBindingsForAction.call(this, action);
    this.feeds.get(action._clip)?.tell("forget");
  }

  /** @internal */
  _activateAction(action: ActionInternals): void {
    const feed = !base()._isActiveAction.call(this, action) && this.feeds.get(action._clip);
    base()._activateAction.call(this, action);
    if (!feed) return;
    this.transforms.unsettle();
    feed.refresh();
    feed.tell("start");
    this.transforms.sources = this.playing = [...this.playing, feed];
    const progress = this.progresses.get(action);
    if (progress) this.followed = [...this.followed, progress];
  }

  /** @internal */
  _deactivateAction(action: ActionInternals): void {
    const feed = base()._isActiveAction.call(this, action) && this.feeds.get(action._clip);
    base()._deactivateAction.call(this, action);
    if (!feed) return;
    this.transforms.unsettle();
    feed.tell("stop");
    this.transforms.sources = this.playing = this.playing.filter((other) => other !== feed);
    this.followed = this.followed.filter((progress) => progress.action !== action);
  }

  private clipsOn(root: Root): ArchiveClips | undefined {
    if (this.archive && !this.own.has(root))
      this.own.set(root, new ArchiveClips(root as Object3D, this.archive));
    return this.own.get(root);
  }

  private resolve(clip: Named, root: Object3D): AnimationClip | undefined {
    const given = typeof clip === "string" ? undefined : (clip as AnimationClip);
    if (given?.uuid && given.tracks.length > 0) return given;
    const name = nameOf(clip);
    const own = this.clipsOn(root)?.find(name);
    if (own || given) return own ?? (given?.uuid ? given : undefined);
    const known = (this as unknown as MixerInternals)._actions.map((action) => action.getClip());
    return AnimationClip.findByName(root as never, name) ?? known.find(({ uuid }) => uuid === name);
  }

  /** Moves the root, and then tells the events, whose listeners may do anything. */
  private report(followed: readonly Progress[]): void {
    const sum = this.rootMotion;
    for (const { action, step, travel, weight: own } of followed) {
      if (travel && action.getRoot() === this.getRoot()) {
        // Its share of the topmost joint, which an action for the arms alone leaves whole.
        const weight = own / Math.max(this.feeds.get(action._clip)?.weightOnFirst ?? 1, 1);
        sum.x += weight * step.x;
        sum.y += weight * step.y;
        sum.z += weight * step.z;
        sum.heading += weight * step.heading;
      }
      step.x = step.y = step.z = step.heading = 0;
    }
    const root = this.getRoot() as Object3D;
    if (this.movesRoot && (sum.x || sum.y || sum.z || sum.heading)) {
      root.position.add(offset.copy(sum).multiply(root.scale).applyQuaternion(root.quaternion));
      turn(root, sum.heading);
    }
    for (const { action, passed, weight } of followed) {
      if (passed.length === 0) continue;
      const names = passed.splice(0);
      if (weight > 0) for (const name of names) this.dispatchEvent({ type: "event", action, name });
    }
  }
}
