import { expectA, indexOfName, invalid } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../module.js";
import { Archive } from "./archive.js";
import type { GraphDescription } from "./description.js";
import { eventNames } from "./engine.js";

function create(archive: Archive, description: GraphDescription): Handle<"Graph"> {
  if (typeof description !== "object" || Array.isArray(description))
    throw invalid("a graph is an object; parse TOML or JSON text first");
  const { engine, handle } = expectA(archive, Archive, "a graph needs an Archive");
  eventNames.clear();
  return engine.checked(
    engine.call.graph_create(handle, engine.send<object | string>(description, "graph")),
  );
}

/** An animation graph: layered state machines over clips and blend spaces, for many characters. */
export class Graph extends Resource<"Graph"> {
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
    const info = archive.engine.take(archive.engine.call.graph_info(this.handle));
    this.parameters = info.parameters;
    this.states = info.layers.map(({ states }) => states);
    this.figureBytes = info.figureBytes;
    this.characterBytes = info.characterBytes;
  }

  /** @internal */
  parameter(name: string): number {
    return indexOfName(this.parameters, name, "parameter");
  }
}
