import { expectA, indexOfName, invalid } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../instance.js";
import { Archive } from "./archive.js";
import type { GraphDescription } from "./description.js";
import { eventNames } from "./engine.js";

export interface GraphOptions {
  /** More archives, which lend the first their clips and may have other proportions. */
  clips?: readonly Archive[];
}

function create(
  archive: Archive,
  given: GraphDescription | undefined,
  { clips = [] }: GraphOptions,
): Handle<"Graph"> {
  const description = given ?? expectA(archive, Archive, "a graph needs an Archive").graph;
  if (!description) throw invalid("the archive holds no graph: give one, or pack it with --graph");
  if (typeof description !== "object" || Array.isArray(description))
    throw invalid("a graph is an object; parse TOML or JSON text first");
  const handles = [archive, clips]
    .flat()
    .map((one) => expectA(one, Archive, "a graph needs an Archive").handle);
  const { engine } = archive;
  eventNames.clear();
  const archives = engine.call.archives_create();
  try {
    for (const handle of handles) engine.call.archives_add(archives, handle);
    return engine.checked(
      engine.call.graph_create(archives, engine.send<object | string>(description, "graph")),
    );
  } finally {
    engine.call.release(archives);
  }
}

/** An animation graph: layered state machines over clips and blend spaces, for many characters. */
export class Graph extends Resource<"Graph"> {
  readonly parameters: readonly string[];
  /** The names of each layer's states. */
  readonly states: readonly (readonly string[])[];
  /** The float tracks of its archives' clips, such as morph weights. */
  readonly tracks: readonly string[];
  /** A line for each state that is unreachable, and each transition that is never taken. */
  readonly warnings: readonly string[];
  /** @internal */
  readonly hasLook: boolean;
  /** @internal */
  readonly figureBytes: number;
  /** @internal */
  readonly characterBytes: number;

  /**
   * With no description, it is the archive's own. Throws with a line for each fault, which starts
   * with its path, such as `graph.state[1].clip`.
   */
  constructor(
    readonly archive: Archive,
    description?: GraphDescription,
    options: GraphOptions = {},
  ) {
    super(archive.engine, create(archive, description, options));
    const info = archive.engine.take(archive.engine.call.graph_info(this.handle));
    this.parameters = info.parameters;
    this.states = info.layers.map(({ states }) => states);
    this.tracks = info.tracks;
    this.warnings = info.warnings;
    this.hasLook = !!(description ?? archive.graph)?.look;
    this.figureBytes = info.figureBytes;
    this.characterBytes = info.characterBytes;
  }

  /** @internal */
  parameter(name: string): number {
    return indexOfName(this.parameters, name, "parameter");
  }
}
