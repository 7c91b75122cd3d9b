import { EventDispatcher, Matrix4, type Object3D, Vector3 } from "three";
import { invalid } from "../error.js";
import type { Binding } from "../runtime/binding.js";
import {
  type Entrance,
  type Figure,
  type Graph,
  type OneShot,
  type Point,
  Character as Runtime,
} from "../runtime/index.js";
import { flattenBones } from "./bones.js";
import { RaycastGround } from "./ground.js";
import { headingOf, nestingOf, turn } from "./heading.js";
import { PROPERTIES } from "./tracks.js";

export interface CharacterOptions {
  /** The meshes that it stands on, or what holds them. They may move. */
  ground?: Object3D | readonly Object3D[] | undefined;
}

export interface CharacterEvents {
  /** Of a clip or of the graph, once the update is done. */
  event: { name: string };
}

interface Morph {
  influences: number[];
  target: number;
  track: number;
  written: number;
}

/** Where each property starts among a joint's ten numbers, and where the last ends. */
const STARTS = [0, 3, 7, 10];
const GRAVITY = 9.81;
/** Of the rays' lift. For a person, about two stairs. */
const HIGHEST_STEP = 0.4;

const point = new Vector3();
const wrapped = (angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle));

/**
 * Plays a graph on a three.js model, and moves the model by its clips. Rotate the model to steer it.
 * In an update before which you have changed its position, it is just there, and its strides fit
 * that movement. Points are in world space.
 */
export class Character extends EventDispatcher<CharacterEvents> {
  /** The character without the model. Its space is that of the model's parent, at the model's scale. */
  readonly runtime: Runtime;
  /** The archive's joints for which the model has no object. */
  readonly unbound: readonly string[];
  ground: CharacterOptions["ground"];

  private readonly objects: readonly (Object3D | undefined)[];
  private readonly morphed: Binding["morphed"];
  private readonly rays: RaycastGround;
  private readonly written: Float32Array;
  /** For each joint, whether any clip has its position, and its rotation. */
  private readonly isKeyed: boolean[][];
  private readonly heard: string[] = [];
  private readonly worldFromSpace = new Matrix4();
  private readonly spaceFromWorld = new Matrix4();
  /** As the last update left the model. */
  private readonly position = new Vector3();
  /** Where the user last put it, and whether they have ever put it back there. */
  private readonly given = new Vector3(NaN);
  private isHeld = false;
  private heading = 0;
  /** The parent's units for each of the archive's. */
  private scale = 1;
  private isPlaced = false;
  private isFalling = false;
  /** In the figure's space, over the last update. */
  private readonly velocity = new Vector3();
  private readonly space: Object3D;
  private morphs: Morph[] = [];
  private morphsOf: Graph | undefined;

  /** Throws if the model does not fit the graph's archive. */
  constructor(
    readonly model: Object3D,
    graph: Graph,
    { ground }: CharacterOptions = {},
  ) {
    super();
    this.runtime = new Runtime(graph);
    const { objects, unbound, morphed, space, sampler } = graph.archive.bind(model);
    this.space = space;
    this.objects = objects;
    this.morphed = morphed;
    if (this.objects.includes(model))
      throw invalid(`'${model.name}' is a joint: give the object above it, such as gltf.scene`);
    this.unbound = unbound;
    this.ground = ground;
    flattenBones(model);
    this.written = new Float32Array(10 * this.objects.length).fill(NaN);
    this.isKeyed = objects.map((_, joint) =>
      [0, 1].map((property) =>
        sampler.names.some((_, clip) => sampler.isKeyed(clip, joint, property)),
      ),
    );
    const heights = this.objects.map((_, joint) => this.runtime.matrices[16 * joint + 13]);
    this.rays = new RaycastGround(model, 0.6 * Math.max(...heights.map(Math.abs)));
    this.runtime.onEvent = (name) => this.heard.push(name);
  }

  /** What takes the commands that are not here, in the space of `runtime`. */
  get figure(): Figure {
    return this.runtime.figure;
  }

  /** These four are its figure's. */
  set(parameter: string, value: number | boolean): this {
    this.figure.set(parameter, value);
    return this;
  }
  enter(state: string, how?: Entrance): this {
    this.figure.enter(state, how);
    return this;
  }
  play(clip: string, { slot, ...how }: OneShot = {}): this {
    this.figure.play(clip, { ...how, slot: slot && this.jointName(slot) });
    return this;
  }
  stop(slot?: string, seconds?: number): this {
    this.figure.stop(slot && this.jointName(slot), seconds);
    return this;
  }

  /** A point to follow with the head, or null to look ahead again. */
  lookAt(target: Point | null): this {
    if (target && !this.runtime.graph.hasLook)
      throw invalid('lookAt needs a graph with look, such as look: { joints: ["neck", "head"] }');
    this.figure.lookAt(target && this.toSpace(target));
    return this;
  }

  /** Holds a hand at a point, or with null lets it go. Call it again as the point moves. */
  pin(joint: string, target: Point | null, seconds = 0.2): this {
    if (target) this.figure.pin(this.jointName(joint), this.toSpace(target), { seconds });
    else this.figure.unpin(this.jointName(joint), seconds);
    return this;
  }

  /** Bends the clip that plays once to end on a mark. `heading` is as the model's `rotation.y`. */
  warpTo(mark: Point, heading = headingOf(this.model.quaternion)): this {
    const { x, y, z } = this.toSpace(mark);
    this.figure.warpTo({ x, y, z, heading: heading + nestingOf(this.space, this.model).heading });
    return this;
  }

  /** Takes the model's place in the next update as a new start, and not as a movement. */
  teleport(): this {
    this.isPlaced = this.isHeld = false;
    this.given.x = NaN;
    return this;
  }

  update(seconds: number): this {
    const { ground, rays, runtime, figure, velocity } = this;
    const isMoved = this.follow();
    const before = isMoved ? undefined : new Vector3().copy(figure);
    if (ground) {
      rays.prepare([ground].flat(), this.findSpace(), seconds);
      this.isFalling = !isMoved && this.fall(seconds);
      // Or it would be at the foot of a cliff as soon as it passed the edge.
      rays.lowest = isMoved || this.isFalling ? -Infinity : figure.y - rays.lift;
    }
    runtime.update(seconds, ground ? rays.query : runtime.ground);
    if (seconds > 0 && !this.isFalling)
      velocity
        .copy(figure)
        .sub(before ?? figure)
        .divideScalar(seconds)
        .setY(0);
    this.place(isMoved);
    this.pose(runtime.pose.toLocals());
    this.morph();
    for (const name of this.heard.splice(0)) this.dispatchEvent({ type: "event", name });
    return this;
  }

  /** Frees its memory now. The model and the graph are the caller's. */
  dispose(): void {
    this.runtime.dispose();
  }

  /** The file's name of a joint, also from the one that GLTFLoader gave its object. */
  private jointName(name: string): string {
    const { joints } = this.runtime.graph.archive;
    const isOwn = joints.some((joint) => joint.name === name);
    return (
      (!isOwn && joints[this.objects.findIndex((object) => object?.name === name)]?.name) || name
    );
  }

  /** One that has shrunk to nothing, as in a tween, keeps the last that it had. */
  private findScale(): number {
    const scale = Math.abs(this.model.scale.y * nestingOf(this.space, this.model).scale);
    return scale > 1e-5 ? scale : this.scale;
  }

  private findSpace(): Matrix4 {
    const [{ parent }, scale] = [this.model, this.findScale()];
    this.worldFromSpace.makeScale(scale, scale, scale);
    parent?.updateWorldMatrix(true, false);
    return parent ? this.worldFromSpace.premultiply(parent.matrixWorld) : this.worldFromSpace;
  }

  private toSpace(target: Point): Point {
    return point.copy(target).applyMatrix4(this.spaceFromWorld.copy(this.findSpace()).invert());
  }

  /** Tells the figure what the user has done to the model. Returns whether that was to move it. */
  private follow(): boolean {
    const { figure, model } = this;
    const inner = nestingOf(this.space, model);
    const scale = this.findScale();
    inner.position.multiply(model.scale).applyQuaternion(model.quaternion).add(model.position);
    const { x, y, z } = inner.position.divideScalar(scale);
    const gained = wrapped(headingOf(model.quaternion) + inner.heading - this.heading);
    const isNew = !this.isPlaced || scale !== this.scale;
    const isChanged = !isNew && !model.position.equals(this.position);
    // Physics that holds it at a wall sets the same position again, which cannot be seen.
    this.isHeld ||= isChanged && model.position.equals(this.given);
    if (isChanged) this.given.copy(model.position);
    const isMoved = !isNew && (isChanged || this.isHeld);
    if (isNew) {
      figure.teleport(x, y, z, this.heading + gained);
      this.rays.forget();
    } else if (isMoved) {
      figure.moveTo(x, y, z, figure.heading + gained);
    } else if (Math.abs(gained) > 1e-12) {
      figure.place(figure.x, figure.y, figure.z, figure.heading + gained);
    }
    [this.isPlaced, this.scale] = [true, scale];
    return isMoved;
  }

  /** Moves it, if the ground is far below or it has not yet landed, and returns whether it did. */
  private fall(seconds: number): boolean {
    const { figure, rays, velocity } = this;
    const next = new Vector3().copy(figure).addScaledVector(velocity, seconds);
    const floor = rays.heightAt({ x: next.x, y: figure.y, z: next.z });
    if (!(figure.y - floor > (this.isFalling ? 1e-6 : HIGHEST_STEP) * rays.lift)) return false;
    velocity.y -= (GRAVITY * seconds) / this.worldFromSpace.getMaxScaleOnAxis();
    next.y = figure.y + velocity.y * seconds;
    figure.moveTo(next.x, next.y < floor ? floor : next.y, next.z);
    return true;
  }

  private place(isMoved: boolean): void {
    const { figure, model } = this;
    const inner = nestingOf(this.space, model);
    turn(model, wrapped(figure.heading - inner.heading - headingOf(model.quaternion)));
    inner.position.multiply(model.scale).applyQuaternion(model.quaternion);
    if (!isMoved) model.position.copy(figure).multiplyScalar(this.scale).sub(inner.position);
    this.position.copy(model.position);
    this.heading = figure.heading;
  }

  /** What no clip keys, and a scale, stay the user's until they change. */
  private pose(locals: Float32Array): void {
    const { objects, written } = this;
    for (let joint = 0; joint < objects.length; joint++) {
      const object = objects[joint];
      if (!object) continue;
      for (let property = 0; property < PROPERTIES.length; property++) {
        const [first, end] = [10 * joint + STARTS[property], 10 * joint + STARTS[property + 1]];
        let at = first;
        while (at < end && locals[at] === written[at]) at++;
        if (at < end || this.isKeyed[joint][property])
          object[PROPERTIES[property]].fromArray(locals, first);
      }
      if (!object.matrixAutoUpdate) object.updateMatrix();
    }
    written.set(locals);
  }

  private morph(): void {
    const { graph } = this.runtime;
    if (this.morphsOf !== graph) {
      this.morphsOf = graph;
      this.morphs = this.morphed.flatMap(({ mesh, tracks }) =>
        tracks.flatMap((names, target) => {
          const track = graph.tracks.findIndex((name) => names.includes(name));
          const influences = mesh.morphTargetInfluences ?? [];
          return track < 0 ? [] : { influences, target, track, written: 0 };
        }),
      );
    }
    if (this.morphs.length === 0) return;
    const { tracks } = this.runtime;
    for (const morph of this.morphs) {
      if (tracks[morph.track] !== morph.written)
        morph.influences[morph.target] = morph.written = tracks[morph.track];
    }
  }
}
