import { EventDispatcher, type Mesh, type Object3D } from "three";
import { type Archive, type Clip, Pose } from "../runtime/index.js";
import { Action } from "./action.js";
import { bindJoints, namesOf, unboundIn } from "./binding.js";

export interface MixerEvents {
  finished: { action: Action; direction: number };
  loop: { action: Action; loopDelta: number };
}

/** A morph weight of one mesh. */
interface Influence {
  values: number[];
  index: number;
  rest: number;
  sum: number;
  weight: number;
}

interface Playing {
  action: Action;
  /** For each of the clip's tracks, what it drives. */
  influences: Influence[][];
  weight: number;
}

/** By the name of the track that drives them: a node's own, or those of its primitives. */
function findInfluences(root: Object3D): Map<string, Influence[]> {
  const found = new Map<string, Influence[]>();
  root.traverse((object) => {
    const { morphTargetDictionary = {}, morphTargetInfluences: values = [] } = object as Mesh;
    const { parent, userData } = object;
    const nodes = userData.name === undefined && parent ? [object, parent] : [object];
    for (const [target, index] of Object.entries(morphTargetDictionary)) {
      const influence = { values, index, rest: values[index], sum: 0, weight: 0 };
      for (const node of nodes.flatMap(namesOf)) {
        const track = `${node}.${target === String(index) ? `morph_${index}` : target}`;
        found.set(track, [...(found.get(track) ?? []), influence]);
      }
    }
  });
  return found;
}

/** Drives the bones of an existing model with an archive's clips, as an AnimationMixer would. */
export class Mixer extends EventDispatcher<MixerEvents> {
  time = 0;
  timeScale = 1;
  /** The archive's joints for which `root` has no object, and which therefore move nothing. */
  readonly unbound: readonly string[];
  private readonly objects: (Object3D | undefined)[];
  private readonly influences: Map<string, Influence[]>;
  private readonly driven: Influence[] = [];
  private readonly playing: Playing[] = [];
  private readonly pose: Pose;
  private readonly spare: Pose;
  private atRest = true;

  constructor(
    private readonly root: Object3D,
    readonly archive: Archive,
  ) {
    super();
    this.objects = bindJoints(root, archive);
    this.unbound = unboundIn(this.objects, archive);
    this.influences = findInfluences(root);
    this.pose = new Pose(archive);
    this.spare = new Pose(archive);
  }

  /** The model that it was made for. */
  getRoot(): Object3D {
    return this.root;
  }

  /** The one action of a clip. It may be named, or be a three.js clip of the same name. */
  clipAction(clip: string | { name: string }): Action {
    const name = typeof clip === "string" ? clip : clip.name;
    // Each library has its own name for a clip that the file leaves without one.
    const isOwn = this.archive.clips.some((other) => other.name === name);
    const own = this.archive.clip(isOwn ? name : name.replace(/^animation_(?=\d+$)/, "clip_"));
    return (this.playing.find(({ action }) => action.getClip() === own) ?? this.begin(own)).action;
  }

  /** Stops and resets each action. */
  stopAllAction(): this {
    for (const { action } of this.playing) action.stop();
    return this;
  }

  /** Sets its clock and its actions' to 0, then updates by `seconds`. */
  setTime(seconds: number): this {
    this.time = 0;
    for (const { action } of this.playing) action.time = 0;
    return this.update(seconds);
  }

  /** Advances the actions, and poses the model. */
  update(seconds: number): this {
    const { playing } = this;
    this.time += seconds * this.timeScale;
    let any = false;
    for (let i = 0; i < playing.length; i++) {
      playing[i].weight = playing[i].action.advance(seconds * this.timeScale);
      any ||= playing[i].weight > 0;
    }
    // With nothing to play, the bones are the user's to pose.
    if (any || !this.atRest) {
      this.writeBones(this.mix().toLocals());
      this.writeInfluences();
    }
    this.atRest = !any;
    return this;
  }

  /** Frees its poses now. The archive is the caller's. */
  dispose(): void {
    this.pose.dispose();
    this.spare.dispose();
  }

  private begin(clip: Clip): Playing {
    const influences = clip.tracks.map((track) => this.influences.get(track) ?? []);
    this.driven.push(...influences.flat().filter((influence) => !this.driven.includes(influence)));
    const entry = { action: new Action(this, clip), influences, weight: 0 };
    this.playing.push(entry);
    return entry;
  }

  /** Weights that add up to more than 1 are normalised; the rest pose makes up for less. */
  private mix(): Pose {
    const { pose, spare, playing } = this;
    let total = 0;
    for (let i = 0; i < playing.length; i++) {
      const { action, weight } = playing[i];
      if (!(weight > 0) || action.getClip().additive) continue;
      if (total === 0) pose.sample(action.getClip(), action.sampleTime);
      else pose.blend(spare.sample(action.getClip(), action.sampleTime), weight / (total + weight));
      total += weight;
    }
    if (total === 0) pose.reset();
    else if (total < 1) pose.blend(spare.reset(), 1 - total);

    for (let i = 0; i < playing.length; i++) {
      const { action, weight } = playing[i];
      if (weight > 0 && action.getClip().additive)
        pose.add(spare.sample(action.getClip(), action.sampleTime), weight);
    }
    return pose;
  }

  private writeBones(locals: Float32Array): void {
    for (let joint = 0; joint < this.objects.length; joint++) {
      const object = this.objects[joint];
      if (!object) continue;
      object.position.fromArray(locals, 10 * joint);
      object.quaternion.fromArray(locals, 10 * joint + 3);
      object.scale.fromArray(locals, 10 * joint + 7);
      if (!object.matrixAutoUpdate) object.updateMatrix();
    }
  }

  private writeInfluences(): void {
    if (this.driven.length === 0) return;
    for (const influence of this.driven) influence.sum = influence.weight = 0;
    for (const { action, influences, weight } of this.playing) {
      const clip = action.getClip();
      if (!(weight > 0) || clip.additive || influences.length === 0) continue;
      const values = this.spare.sampleTracks(clip, action.sampleTime);
      for (let track = 0; track < influences.length; track++) {
        for (const influence of influences[track]) {
          influence.sum += weight * values[track];
          influence.weight += weight;
        }
      }
    }
    for (const { values, index, rest, sum, weight } of this.driven) {
      values[index] = weight > 1 ? sum / weight : sum + (1 - weight) * rest;
    }
  }
}
