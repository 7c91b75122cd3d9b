import { indexOfName } from "../error.js";
import { encode } from "../message.js";
import { Resource } from "../module.js";
import { Tree } from "../tree.js";
import type { Archive } from "./archive.js";
import type { GraphDescription } from "./description.js";
import { eventNames } from "./engine.js";

function create(archive: Archive, description: GraphDescription): number {
  const { engine } = archive;
  const tree = new Tree(description, "graph");
  eventNames.clear();
  engine.send(encode(tree.parts));
  return engine.checked(engine.call.graph_create(archive.handle), tree.withPaths);
}

/** Layers of state machines over clips and blend spaces, shared by any number of figures. */
export class Graph extends Resource {
  readonly parameters: readonly string[];
  /** The names of each layer's states. */
  readonly states: readonly (readonly string[])[];
  /** @internal */
  readonly figureBytes: number;
  /** @internal */
  readonly characterBytes: number;

  /** Throws with a line for each fault, which starts with its path, such as `graph.state[1].clip`. */
  constructor(
    readonly archive: Archive,
    description: GraphDescription,
  ) {
    super(archive.engine, create(archive, description));
    const reply = archive.engine.reply();
    this.parameters = reply.list(() => reply.text());
    this.states = reply.list(() => reply.list(() => reply.text()));
    this.figureBytes = reply.number();
    this.characterBytes = reply.number();
  }

  /** @internal */
  parameter(name: string): number {
    return indexOfName(this.parameters, name, "parameter");
  }
}
