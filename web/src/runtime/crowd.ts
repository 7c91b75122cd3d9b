import { invalid, TarsusError } from "../error.js";
import type { Address, Handle } from "../message.js";
import { Readout, Resource } from "../module.js";
import { during, type Point } from "./engine.js";
import { Figure } from "./figure.js";
import type { Graph } from "./graph.js";
import type { CrowdLevel, CrowdPlan, PaletteEntry } from "./native.js";

/** One matrix of a character's palette. */
export interface SkinEntry {
  /** An index among the archive's joints, or -1 for model space. */
  joint: number;
  /** Column-major, from the mesh's space to the joint's. */
  inverseBind: ArrayLike<number>;
  /** Around the vertices that it moves, in the mesh's space; for `bounds`. */
  box?: { min: Point; max: Point };
}

export interface CrowdOptions {
  /** The most characters at once. */
  capacity: number;
  /** In order of distance. */
  levels?: readonly CrowdLevel[];
  /** By default the archive's skins, then its rigid meshes; or, if it has none, every joint. */
  skin?: readonly SkinEntry[];
}

/** The buffer of `palettes` fills whole rows of an RGBA texture of this width. */
export const TEXTURE_WIDTH = 2048;

const MOST_BYTES = 2 ** 30;

function paletteEntry({ joint, inverseBind, box }: SkinEntry): PaletteEntry {
  const entry = { joint, inverseBind: Array.from(inverseBind) };
  if (!box) return entry;
  const { min, max } = box;
  return {
    ...entry,
    middle: [(max.x + min.x) / 2, (max.y + min.y) / 2, (max.z + min.z) / 2],
    half: [(max.x - min.x) / 2, (max.y - min.y) / 2, (max.z - min.z) / 2],
  };
}

function create(
  graph: Graph,
  { capacity, levels = [], skin = [] }: CrowdOptions,
): Handle<"CrowdRoom"> {
  const { engine, joints } = graph.archive;
  if (!Number.isInteger(capacity) || capacity < 1) throw invalid("capacity must be 1 or more");
  if (capacity * (graph.figureBytes + 48 * (skin.length || joints.length)) > MOST_BYTES) {
    throw new TarsusError("limit", `a crowd of ${capacity} would need more than 1 GiB`);
  }
  const plan = { levels, skin: skin.map(paletteEntry) };
  return engine.checked(
    engine.call.crowd_create(graph.handle, capacity, engine.send<CrowdPlan>(plan)),
  );
}

/** Any number of characters on one graph, posed by one call into one array. */
export class Crowd extends Resource<"CrowdRoom"> {
  readonly capacity: number;
  /** The matrices of one character. */
  readonly paletteSize: number;
  /** For each of `figures`, its matrices in model space, as three rows of four. */
  readonly palettes: Float32Array;
  /** Told each event, once the update is done. */
  onEvent: ((figure: Figure, name: string) => void) | undefined;
  private readonly members: Figure[] = [];
  private readonly slots = new Map<Figure, { index: number }>();
  private readonly readout: Readout;
  private readonly box: Readout;
  private readonly heard: Figure[] = [];

  constructor(
    readonly graph: Graph,
    options: CrowdOptions,
  ) {
    const { engine } = graph.archive;
    super(engine, create(graph, options));
    this.capacity = options.capacity;
    this.paletteSize = engine.call.crowd_palette_size(this.handle);
    const size = 12 * this.paletteSize * this.capacity;
    this.readout = new Readout(
      engine,
      engine.call.crowd_palettes(this.handle),
      size,
      4 * TEXTURE_WIDTH,
    );
    this.palettes = this.readout.values;
    this.box = new Readout(engine, engine.call.crowd_bounds(this.handle, 0), 6);
  }

  /** In the order of their palettes. Removing one moves the last into its place. */
  get figures(): readonly Figure[] {
    return this.members;
  }

  /** A new character at the origin, in the graph's first states. */
  add(): Figure {
    if (this.members.length === this.capacity) {
      throw new TarsusError("limit", `the crowd is full: its capacity is ${this.capacity}`);
    }
    const slot = { index: this.members.length };
    const figure = new Figure(this.graph, () => {
      if (slot.index < 0) throw invalid("this figure has been removed from its crowd");
      return this.stateAt(slot.index);
    });
    this.graph.archive.engine.call.crowd_start(this.handle, slot.index);
    this.members.push(figure);
    this.slots.set(figure, slot);
    return figure;
  }

  /** Returns whether it was in the crowd. */
  remove(figure: Figure): boolean {
    const slot = this.slots.get(figure);
    if (!slot) return false;
    const { engine } = this.graph.archive;
    const last = this.members.length - 1;
    const move = (first: number, size: number) =>
      engine.bytes(first, size * (last + 1)).copyWithin(size * slot.index, size * last);
    move(this.stateAt(0), this.graph.figureBytes);
    move(engine.call.crowd_palettes(this.handle), 48 * this.paletteSize);
    const floats = 12 * this.paletteSize;
    this.palettes.copyWithin(floats * slot.index, floats * last, floats * (last + 1));

    const moved = this.members[last];
    this.members[slot.index] = moved;
    this.members.pop();
    Object.assign(this.slots.get(moved) ?? {}, slot);
    slot.index = -1;
    return this.slots.delete(figure);
  }

  /** Updates every character, and poses those that their level of detail says are due. */
  update(seconds: number, viewer?: Point): void {
    const { onEvent, members, heard } = this;
    const first = during.count;
    this.graph.archive.engine.call.crowd_update(
      this.handle,
      members.length,
      seconds,
      viewer?.x ?? 0,
      viewer?.y ?? 0,
      viewer?.z ?? 0,
      !!onEvent,
    );
    this.readout.refresh(12 * this.paletteSize * members.length);
    const end = during.count;
    // A listener may remove characters, which changes the others' indices.
    for (let i = first; i < end; i++) heard[i] = members[during.figures[i]];
    try {
      for (let i = first; i < end; i++) onEvent?.(heard[i], during.events[i]);
    } finally {
      during.count = first;
    }
  }

  /** The bounding box (min xyz, max xyz) of a character's skin in model space. */
  bounds(index: number): Float32Array {
    if (!(index in this.members)) throw invalid(`the crowd has no figure ${index}`);
    this.graph.archive.engine.call.crowd_bounds(this.handle, index);
    return this.box.refresh();
  }

  private stateAt(index: number): Address<"GraphState"> {
    return this.graph.archive.engine.call.crowd_state(this.handle, index);
  }
}
