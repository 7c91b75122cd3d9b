import { expectA, invalid } from "../error.js";
import { Readout, Resource } from "../module.js";
import { during, type GroundQuery, type Point } from "./engine.js";
import { Figure } from "./figure.js";
import { Graph } from "./graph.js";

/** One character, from parameters to matrices, with foot IK and a look-at if its graph has them. */
export class Character extends Resource<"Character"> {
  readonly figure: Figure;
  /** A column-major 4 × 4 matrix for each joint, in model space. Each update refills it. */
  readonly matrices: Float32Array;
  /** With one, it keeps to the ground. */
  ground: GroundQuery | undefined;
  /** Told each event, once the update is done. */
  onEvent: ((name: string) => void) | undefined;
  private readonly readout: Readout;

  constructor(readonly graph: Graph) {
    const { engine, joints } = expectA(graph, Graph, "a character needs a Graph").archive;
    super(engine, engine.call.character_create(graph.handle));
    this.figure = new Figure(graph, () => engine.call.character_graph_state(this.handle));
    this.readout = new Readout(
      engine,
      engine.call.character_matrices(this.handle),
      16 * joints.length,
    );
    this.matrices = this.readout.refresh();
  }

  /** A point of the world to follow with the head, or null to look ahead again. */
  lookAt(target: Point | null): void {
    if (target && typeof target.x !== "number")
      throw invalid("lookAt takes a point with x, y and z, or null");
    const { call } = this.graph.archive.engine;
    call.character_look(this.handle, target?.x ?? NaN, target?.y ?? NaN, target?.z ?? NaN);
  }

  /** Advances the graph, and refills `matrices`. A `ground` serves this update alone. */
  update(seconds: number, ground = this.ground): void {
    const { onEvent } = this;
    const first = during.count;
    const outer = during.ground;
    during.ground = ground;
    this.graph.archive.engine.call.character_update(this.handle, seconds, !!ground, !!onEvent);
    during.ground = outer;
    this.readout.refresh();
    try {
      if (during.errors.length > 0) throw during.errors.splice(0)[0];
      for (let i = first, end = during.count; i < end; i++) onEvent?.(during.events[i]);
    } finally {
      during.count = first;
    }
  }

  /** All that changes in it. The same bytes as C++ has, so a server can send them. */
  save(): Uint8Array {
    const { engine } = this.graph.archive;
    return engine
      .bytes(engine.call.character_state(this.handle), this.graph.characterBytes)
      .slice();
  }

  /** The next update goes on from a saved state. Throws, and changes nothing, if it is not one. */
  restore(saved: Uint8Array): void {
    const { engine } = this.graph.archive;
    engine.checked(engine.call.character_restore(this.handle, engine.send(new Uint8Array(saved))));
  }
}
