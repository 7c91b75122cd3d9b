import { expectA, indexOfName, invalid } from "../error.js";
import type { Address } from "../message.js";
import type { Engine, Point } from "./engine.js";
import type { Graph } from "./graph.js";
import type { EnterRequest, Explanation, PlayRequest, Words } from "./native.js";
import {
  modelOutside,
  type Nesting,
  type Placement,
  pointInside,
  rootInside,
  stepOutside,
} from "./nesting.js";
import { Pose } from "./pose.js";

/** The keys of a transition, and which layer. */
export type Entrance = Omit<EnterRequest, "state">;
export type OneShot = Omit<PlayRequest, "clip">;

/** @internal Where a figure lives: in a character or in a crowd. */
export interface Home {
  graph(): Graph;
  stages(): Address<"Stages">;
  state(): Address<"CharacterState">;
  readonly isCrowd: boolean;
  readonly nesting: Nesting;
}

function checkPoint(point: Point, name: string): void {
  if (!Number.isFinite(point.x + point.y + point.z))
    throw invalid(`${name} takes a point with finite x, y and z`);
}

/** One instance of a graph: all that a game tells it, which shows in the next update, and asks of it. */
export class Figure {
  private readonly engine: Engine;

  /** @internal */
  constructor(private readonly home: Home) {
    this.engine = home.graph().archive.engine;
  }

  /** True is 1. A trigger lasts until the next update, or for as long as it waits. */
  set(parameter: string, value: number | boolean): this {
    if (typeof value !== "boolean" && (typeof value !== "number" || Number.isNaN(value)))
      throw invalid(`the value of '${parameter}' must be a number or a boolean`);
    const { home } = this;
    this.engine.call.state_set(
      home.stages(),
      home.state(),
      home.graph().parameter(parameter),
      Number(value),
    );
    return this;
  }

  /** Its value after smoothing. */
  get(parameter: string): number {
    const { home } = this;
    return this.engine.call.state_get(
      home.stages(),
      home.state(),
      home.graph().parameter(parameter),
    );
  }

  /** The name of the state that a layer is in, or is fading to. */
  state(layer = 0): string {
    const { home } = this;
    const names = home.graph().states[layer] as readonly string[] | undefined;
    if (!names) throw invalid(`the graph has no layer ${layer}`);
    return names[this.engine.call.state_current(home.stages(), home.state(), layer)];
  }

  /** Metres in the world, and radians about +y. Its clips move it on from there. */
  place(x: number, y: number, z: number, heading = this.heading): this {
    if (!Number.isFinite(x + y + z + heading)) throw invalid("a figure's place must be finite");
    this.engine.call.state_place(this.home.state(), ...this.inside(x, y, z, heading));
    return this;
  }

  /** The game owns the root in the next update, in height too, and the strides fit its movement. */
  moveTo(x: number, y: number, z: number, heading = this.heading): this {
    return this.did(
      this.engine.call.state_move(
        this.home.stages(),
        this.home.state(),
        ...this.inside(x, y, z, heading),
        false,
      ),
    );
  }

  /** Places it, however near, without that counting as a movement. */
  teleport(x: number, y: number, z: number, heading = this.heading): this {
    return this.did(
      this.engine.call.state_move(
        this.home.stages(),
        this.home.state(),
        ...this.inside(x, y, z, heading),
        true,
      ),
    );
  }

  /** Lets time pass for this character alone and without events, as to put it out of step. */
  skip(seconds: number): this {
    this.engine.call.state_skip(this.home.stages(), this.home.state(), seconds);
    return this;
  }

  /** Enters a state now, whatever the transitions say. */
  enter(state: string, how: Entrance = {}): this {
    const { engine, home } = this;
    return this.did(
      engine.call.state_enter(
        home.stages(),
        home.state(),
        engine.send<EnterRequest>({ ...how, state }),
      ),
    );
  }

  /** Plays any clip once, over whatever runs: on the whole body, or in the slot of a layer or a joint. */
  play(clip: string, how: OneShot = {}): this {
    const { engine, home } = this;
    return this.did(
      engine.call.state_play(
        home.stages(),
        home.state(),
        engine.send<PlayRequest>({ ...how, clip }),
      ),
    );
  }

  /** Fades out what plays in a slot. */
  stop(slot = "", seconds = 0.2): this {
    const { engine, home } = this;
    return this.did(
      engine.call.state_stop(
        home.stages(),
        home.state(),
        engine.send<Words>({ text: slot }),
        seconds,
      ),
    );
  }

  /** The clip that plays in a slot, unless it has ended or been stopped. */
  playing(slot = ""): string | undefined {
    const { engine, home } = this;
    const reply = engine.call.state_playing(
      home.stages(),
      home.state(),
      engine.send<Words>({ text: slot }),
    );
    const { text } = engine.take(reply);
    return text === "" ? undefined : text;
  }

  /** Bends the root motion of the clip that plays once, to be on the mark at its `time` or its end. */
  warpTo(mark: (Point & { heading?: number }) | null, time?: number): this {
    const { x, y, z, heading = this.heading } = mark ?? this;
    return this.did(
      this.engine.call.state_warp(
        this.home.state(),
        !!mark,
        ...this.inside(x, y, z, heading),
        time !== undefined,
        time ?? 0,
      ),
    );
  }

  /** Any jump of the pose in the next update dies away over this time. */
  inertialize(seconds = 0.2): this {
    this.engine.call.state_inertialize(this.home.stages(), this.home.state(), seconds);
    return this;
  }

  /** The same from a given pose, such as a ragdoll's. */
  fadeFrom(pose: Pose, seconds = 0.4): this {
    const { home } = this;
    if (expectA(pose, Pose, "fadeFrom takes a Pose").archive !== home.graph().archive)
      throw invalid("the pose and the figure are of different archives");
    this.engine.call.state_fade_from(home.stages(), home.state(), pose.handle, seconds);
    return this;
  }

  /** A point of the world to follow with the head, or null to look ahead again. */
  lookAt(target: Point | null): this {
    if (target && typeof target.x !== "number")
      throw invalid("lookAt takes a point with x, y and z, or null");
    const { x, y, z } = pointInside(this.home.nesting, target ?? { x: NaN, y: NaN, z: NaN });
    this.engine.call.state_look(this.home.stages(), this.home.state(), x, y, z);
    return this;
  }

  /** Holds a hand at a point of the world, or as near as it reaches. Call it again as that moves. */
  pin(
    joint: string,
    position: Point,
    { rotation, seconds = 0.2 }: { rotation?: Point & { w: number }; seconds?: number } = {},
  ): this {
    checkPoint(position, "pin");
    const at = pointInside(this.home.nesting, position);
    const { x = 0, y = 0, z = 0, w = 0 } = rotation ?? {};
    return this.did(
      this.engine.call.state_pin(
        this.home.stages(),
        this.home.state(),
        this.joint(joint),
        at.x,
        at.y,
        at.z,
        !!rotation,
        x,
        y,
        z,
        w,
        seconds,
      ),
    );
  }

  unpin(joint: string, seconds = 0.2): this {
    return this.did(
      this.engine.call.state_unpin(
        this.home.stages(),
        this.home.state(),
        this.joint(joint),
        seconds,
      ),
    );
  }

  /** Metres a second in the world, for the spring bones. */
  setWind(velocity: Point): this {
    checkPoint(velocity, "setWind");
    const { x, y, z } = pointInside(this.home.nesting, velocity);
    this.engine.call.state_wind(this.home.stages(), this.home.state(), x, y, z);
    return this;
  }

  /** Its states, clips and weights, and its last transitions with the values that fired them. */
  explain(): Explanation {
    return this.engine.take(this.engine.call.state_explain(this.home.stages(), this.home.state()));
  }

  /** The same as lines of text. */
  toString(): string {
    return this.engine.take(this.engine.call.state_describe(this.home.stages(), this.home.state()))
      .text;
  }

  /** All that changes in it. The same bytes as C++ has, so a server can send them. */
  save(): Uint8Array {
    return this.engine.take(this.engine.call.state_save(this.home.state())).bytes;
  }

  /** The next update goes on from a saved state. Throws, and changes nothing, if it is not one. */
  restore(saved: Uint8Array): this {
    const { engine, home } = this;
    return this.did(
      engine.call.state_restore(
        home.stages(),
        home.state(),
        engine.send(new Uint8Array(saved)),
        home.isCrowd,
      ),
    );
  }

  /** Metres in the world. */
  get x(): number {
    return this.placement().x;
  }
  /** Metres in the world, upwards. */
  get y(): number {
    return this.placement().y;
  }
  /** Metres in the world. */
  get z(): number {
    return this.placement().z;
  }
  /** Radians about +y, not wrapped. */
  get heading(): number {
    return this.placement().heading;
  }

  /** The step that its clips asked for in the last update, in its own frame, for the game's physics. */
  get rootMotion(): Placement {
    const [x, y, z, heading] = [0, 1, 2, 3].map((index) =>
      this.engine.call.state_root_motion(this.home.stages(), this.home.state(), index),
    );
    return stepOutside(this.home.nesting, { x, y, z, heading });
  }

  /** Whether the root was off the ground in the last update. */
  get isAirborne(): boolean {
    return this.engine.call.state_is_airborne(this.home.stages(), this.home.state()) === 1;
  }

  private placement(): Placement {
    const { state_root: partOf } = this.engine.call;
    const state = this.home.state();
    const root = {
      x: partOf(state, 0),
      y: partOf(state, 1),
      z: partOf(state, 2),
      heading: partOf(state, 3),
    };
    return modelOutside(this.home.nesting, root);
  }

  private inside(
    x: number,
    y: number,
    z: number,
    heading: number,
  ): [number, number, number, number] {
    const root = rootInside(this.home.nesting, { x, y, z, heading });
    return [root.x, root.y, root.z, root.heading];
  }

  private joint(name: string): number {
    return indexOfName(
      this.home.graph().archive.joints.map((joint) => joint.name),
      name,
      "joint",
    );
  }

  private did(result: 0 | 1): this {
    this.engine.checked(result);
    return this;
  }
}
