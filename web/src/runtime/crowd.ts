import { invalid, TarsusError } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../instance.js";
import { Readout } from "../module.js";
import { during, type GroundQuery, type Point } from "./engine.js";
import { Figure } from "./figure.js";
import type { Graph } from "./graph.js";
import type { CrowdLevel, CrowdPlan, PaletteEntry } from "./native.js";
import { groundInside, type Nesting, UNNESTED } from "./nesting.js";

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
  /** Whether they run the graph's stages, such as foot IK and springs, as a character does. */
  stages?: boolean;
  /** @internal Of the archive's space in the model that is drawn, that model's scale and rotation included. */
  nesting?: Nesting;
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
  { capacity, levels = [], skin = [], stages = false, nesting = UNNESTED }: CrowdOptions,
): Handle<"CrowdRoom"> {
  const { engine, joints } = graph.archive;
  if (!Number.isInteger(capacity) || capacity < 1) throw invalid("capacity must be 1 or more");
  const stateBytes = stages ? graph.characterBytes : graph.figureBytes;
  if (capacity * (stateBytes + 48 * (skin.length || joints.length)) > MOST_BYTES) {
    throw new TarsusError("limit", `a crowd of ${capacity} would need more than 1 GiB`);
  }
  const spareMatrices = Math.ceil(TEXTURE_WIDTH / 3);
  const inside = levels.map((level) => ({ ...level, distance: level.distance / nesting.scale }));
  const plan = { levels: inside, stages, skin: skin.map(paletteEntry), spareMatrices };
  return engine.checked(
    engine.call.crowd_create(graph.handle, capacity, engine.send<CrowdPlan>(plan)),
  );
}

/** Any number of characters on one graph, posed by one call into one array. */
export class Crowd extends Resource<"CrowdRoom"> {
  readonly capacity: number;
  /** The matrices of one character. */
  readonly paletteSize: number;
  /** With one, they keep to the ground and are carried by it. */
  ground: GroundQuery | undefined;
  /** Told each event, once the update is done. */
  onEvent: ((figure: Figure, name: string) => void) | undefined;
  private readonly nesting: Nesting;
  private readonly members: Figure[] = [];
  private readonly slots = new Map<Figure, { index: number }>();
  /** Only once `palettes` has been asked for: a crowd that is drawn needs no copy. */
  private readout: Readout | undefined;
  private readonly values: Readout;
  private readonly box: Readout;
  private readonly heard: Figure[] = [];

  constructor(
    readonly graph: Graph,
    options: CrowdOptions,
  ) {
    const { engine } = graph.archive;
    super(engine, create(graph, options));
    this.capacity = options.capacity;
    this.nesting = options.nesting ?? UNNESTED;
    this.paletteSize = engine.call.crowd_palette_size(this.handle);
    this.values = new Readout(
      engine,
      engine.call.crowd_track_values(this.handle),
      graph.tracks.length,
    );
    this.box = new Readout(engine, engine.call.crowd_bounds(this.handle, 0), 6);
  }

  /** For each of `figures`, its matrices in model space, as three rows of four. Updates refill it. */
  get palettes(): Float32Array {
    if (!this.readout) {
      const { engine } = this.graph.archive;
      const size = 12 * this.paletteSize * this.capacity;
      const address = engine.call.crowd_palettes(this.handle);
      this.readout = new Readout(engine, address, size, 4 * TEXTURE_WIDTH);
      this.readout.refresh(12 * this.paletteSize * this.members.length);
    }
    return this.readout.values;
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
    const { call } = this.graph.archive.engine;
    const figure = new Figure({
      graph: () => this.graph,
      stages: () => call.crowd_stages(this.handle),
      state: () => {
        if (slot.index < 0) throw invalid("this figure has been removed from its crowd");
        return call.crowd_state(this.handle, slot.index);
      },
      isCrowd: true,
      nesting: this.nesting,
    });
    call.crowd_start(this.handle, slot.index);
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
    engine.call.crowd_swap(this.handle, slot.index, last);
    const size = 48 * this.paletteSize;
    engine
      .bytes(engine.call.crowd_palettes(this.handle), size * (last + 1))
      .copyWithin(size * slot.index, size * last);
    const floats = 12 * this.paletteSize;
    this.readout?.values.copyWithin(floats * slot.index, floats * last, floats * (last + 1));

    const moved = this.members[last];
    this.members[slot.index] = moved;
    this.members.pop();
    Object.assign(this.slots.get(moved) ?? {}, slot);
    slot.index = -1;
    return this.slots.delete(figure);
  }

  /** Updates every character, and poses those that their level of detail says are due. */
  update(seconds: number, viewer?: Point): void {
    const { onEvent, members, heard, nesting } = this;
    const { count: first, ground: outerGround } = during;
    during.ground = this.ground && groundInside(nesting, this.ground);
    this.graph.archive.engine.call.crowd_update(
      this.handle,
      members.length,
      seconds,
      (viewer?.x ?? 0) / nesting.scale,
      (viewer?.y ?? 0) / nesting.scale,
      (viewer?.z ?? 0) / nesting.scale,
      !!this.ground,
      !!onEvent,
    );
    during.ground = outerGround;
    const errors = during.errors.length > 0 ? during.errors.splice(0) : undefined;
    this.readout?.refresh(12 * this.paletteSize * members.length);
    const end = during.count;
    // A listener may remove characters, which changes the others' indices.
    for (let i = first; i < end; i++) heard[i] = members[during.figures[i]];
    try {
      for (let i = first; i < end; i++) onEvent?.(heard[i], during.events[i]);
      if (errors) throw errors[0];
    } finally {
      during.count = first;
    }
  }

  /** A character's value for each of the graph's `tracks`. Each call refills the same array. */
  tracks(index: number): Float32Array {
    if (!(index in this.members)) throw invalid(`the crowd has no figure ${index}`);
    this.graph.archive.engine.call.crowd_tracks(this.handle, index);
    return this.values.refresh();
  }

  /** The bounding box (min xyz, max xyz) of a character's skin in model space. */
  bounds(index: number): Float32Array {
    if (!(index in this.members)) throw invalid(`the crowd has no figure ${index}`);
    this.graph.archive.engine.call.crowd_bounds(this.handle, index);
    return this.box.refresh();
  }
}
