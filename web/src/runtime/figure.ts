import { invalid } from "../error.js";
import type { Address } from "../message.js";
import type { Graph } from "./graph.js";

/** One instance of a graph: its parameters, and where root motion has carried it. */
export class Figure {
  /** @internal */
  constructor(
    private readonly graph: Graph,
    private readonly locate: () => Address<"GraphState">,
  ) {}

  /** True is 1. A trigger lasts until the next update. */
  set(parameter: string, value: number | boolean): this {
    if (typeof value !== "boolean" && (typeof value !== "number" || Number.isNaN(value)))
      throw invalid(`the value of '${parameter}' must be a number or a boolean`);
    const { graph } = this;
    graph.archive.engine.call.state_set(
      graph.handle,
      this.locate(),
      graph.parameter(parameter),
      Number(value),
    );
    return this;
  }

  /** The name of the state that a layer is in, or is fading to. */
  state(layer = 0): string {
    const names = this.graph.states[layer] as readonly string[] | undefined;
    if (!names) throw invalid(`the graph has no layer ${layer}`);
    return names[
      this.graph.archive.engine.call.state_current(this.graph.handle, this.locate(), layer)
    ];
  }

  /** Metres in the world, and radians about +y. */
  place(x: number, y: number, z: number, heading = this.heading): this {
    if (!Number.isFinite(x + y + z + heading)) throw invalid("a figure's place must be finite");
    this.graph.archive.engine.call.state_place(this.locate(), x, y, z, heading);
    return this;
  }

  /** Lets time pass for this character alone and without events, as to put it out of step. */
  skip(seconds: number): this {
    this.graph.archive.engine.call.state_update(this.graph.handle, this.locate(), seconds);
    return this;
  }

  /** Metres in the world. */
  get x(): number {
    return this.graph.archive.engine.call.state_x(this.locate());
  }
  /** Metres in the world, upwards. */
  get y(): number {
    return this.graph.archive.engine.call.state_y(this.locate());
  }
  /** Metres in the world. */
  get z(): number {
    return this.graph.archive.engine.call.state_z(this.locate());
  }
  /** Radians about +y, not wrapped. */
  get heading(): number {
    return this.graph.archive.engine.call.state_heading(this.locate());
  }
}
