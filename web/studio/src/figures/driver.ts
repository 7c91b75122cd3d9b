import type { Figure, Graph, GraphDescription } from "tarsus-motion";
import type { Cast } from "../document/graph.js";

/** Radians a second. */
const FASTEST_TURN = 6;

const wrapped = (angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle));

/** Turns a wanted velocity into the parameters of any graph, by how the graph uses them. */
export class Driver {
  /** Metres a second. */
  readonly walk: number;
  readonly run: number;
  /** The way that it goes at a heading of 0, in radians about +y from +z. */
  readonly front: number;
  /** The trigger for the button. */
  readonly action: string | undefined;
  /** The parameters that it sets. */
  readonly driven: readonly string[];
  /** In the world, for motion matching; and along the root's own x and z, for a blend of two. */
  private readonly velocity: readonly string[];
  private readonly blend: readonly string[];
  private readonly speed: string | undefined;
  private readonly turn: string | undefined;
  /** From 0 at rest to 1, for a graph that has no idle. */
  private readonly go: string | undefined;

  constructor(description: GraphDescription, { parameters }: Graph, { survey, moves }: Cast) {
    const states = [description.state ?? []].flat();
    const named = (name: string) => parameters.find((own) => own.toLowerCase() === name);
    const blend = [states.find((state) => state.blend)?.blend ?? []].flat();
    this.velocity = states.find((state) => state.velocity)?.velocity ?? [];
    this.blend = blend.length === 2 ? blend : [];
    this.speed = blend.length === 2 ? undefined : (named("speed") ?? blend.at(0));
    this.turn = description.turn;
    this.go = named("go");
    this.driven = [
      this.velocity,
      this.blend,
      this.speed ?? [],
      this.turn ?? [],
      this.go ?? [],
    ].flat();
    const triggers = triggersOf(description);
    this.action = triggers.find((name) => /jump|hop/i.test(name)) ?? triggers.at(0);

    const travelling = survey.clips
      .filter(({ travels }) => travels)
      .sort((a, b) => a.speed - b.speed);
    const { gaits } = moves;
    // Without loops, the speeds at which a person walks and runs, for a leg of this length.
    const [walk, run] = [0.45, 1].map((froude) => froude * Math.sqrt(9.81 * survey.leg));
    const fastest = gaits.at(-1)?.speed ?? Math.min(run, 1.3 * (travelling.at(-1)?.speed ?? 0));
    this.walk = gaits.at(0)?.speed ?? Math.min(walk, fastest);
    this.run = fastest;
    this.front = gaits.at(0)?.bearing ?? 0;
  }

  /** Metres a second along the world's x and z, for the `seconds` until it is next steered. */
  steer(figure: Figure, x: number, z: number, seconds: number): void {
    const { velocity, blend, speed, turn, go, front } = this;
    velocity.forEach((name, axis) => figure.set(name, axis === 0 ? x : z));
    const wanted = Math.hypot(x, z);
    const off = wanted > 0 ? wrapped(Math.atan2(x, z) - figure.heading - front) : 0;
    const rate = Math.max(-FASTEST_TURN, Math.min(off * Math.min(7, 0.6 / seconds), FASTEST_TURN));
    // It slows for a sharp turn.
    const ahead = wanted * (0.6 + 0.4 * Math.cos(off));
    if (speed) figure.set(speed, ahead);
    if (go) figure.set(go, Math.min(ahead / this.walk, 1) || 0);
    blend.forEach((name, axis) =>
      figure.set(name, ahead * (axis === 0 ? Math.sin : Math.cos)(front)),
    );
    if (turn) figure.set(turn, rate);
    else if (velocity.length === 0 && rate !== 0)
      figure.place(figure.x, figure.y, figure.z, figure.heading + rate * seconds);
  }
}

export function triggersOf({ parameters = {} }: GraphDescription): string[] {
  const isTrigger = (value: unknown) => value === "trigger" || "trigger" in Object(value);
  return Object.keys(parameters).filter((name) => isTrigger(parameters[name]));
}
